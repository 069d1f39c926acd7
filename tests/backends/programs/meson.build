shared_module('future_hip', 'future_hip.c')

if have_clang
  foreach name, flags : {'ompt_tool': ['-shared', '-fPIC'], 'shared_memory': []}
    custom_target(name,
      input: name + '.c',
      output: name,
      command: [flags == [] ? clang_for_cpu_devices : clang, '-g', flags, '@INPUT@', '-o', '@OUTPUT@'],
      build_by_default: true,
    )
  endforeach
endif

tools = shared_library('tools', 'tools.c', c_args: '-Wno-unused-parameter')

debian_kokkos = meson.get_compiler('cpp').find_library('trilinos_kokkoscore', required: false)
if debian_kokkos.found()
  executable('kokkos', 'kokkos.cpp',
    cpp_args: ['-isystem', '/usr/include/trilinos'],
    dependencies: debian_kokkos,
    override_options: ['optimization=0'],
  )
endif

without_images = [cc.cmd_array(), '-foffload=disable']
openmp_programs = {
  'figures-gcc': ['figures.c', [without_images, '-fopenmp']],
  'reloading-host-gcc': ['reloading.c', [without_images, '-fopenmp']],
  'two-runtimes': ['two_runtimes.c', [without_images, '-fopenmp']],
  'openacc': ['openacc.c', [without_images, '-fopenacc']],
}
if have_clang
  openmp_programs += {
    'figures': ['figures.c', clang_for_cpu_devices],
    'reloading-host': ['reloading.c', clang],
    'reloading-host-with-image': ['reloading.c', clang_for_cpu_devices],
    'reloading-plugin': ['reloading.c', [clang_for_cpu_devices, '-shared', '-fPIC', '-DPLUGIN']],
    'waiting-host': ['waiting.c', clang_for_cpu_devices],
    'waiting-plugin': ['waiting.c', [clang_for_cpu_devices, '-shared', '-fPIC', '-DPLUGIN']],
    'zero-copy': ['zero_copy.c', clang_for_cpu_devices],
  }
endif
with_standin = ['-fopenmp', '-foffload=disable', gomp_image]
gfortran = find_program('gfortran', required: false)
if gcc_offloads and is_native and gfortran.found()
  openmp_programs += {'fields-gfortran': ['fields.f90', [gfortran, with_standin, '-J', '@OUTDIR@']]}
  foreach mpi, unused : mpi_libraries
    mpifort = find_program('mpifort.' + mpi, required: false)
    foreach binding : mpifort.found() ? ['header', 'module', 'f08'] : []
      flags = ['-DWITH_' + binding.to_upper(), '-fallow-argument-mismatch', '-w']
      openmp_programs += {mpi + '-' + binding: ['bindings.F90', [mpifort, with_standin, flags]]}
    endforeach
  endforeach
endif
flang = find_program('flang-new-19', required: false)
if have_clang and flang.found()
  flang_device = static_library('flang-device', 'flang_device.c', pic: true, c_args: '-Wno-unused-parameter')
  custom_target('fields-flang',
    input: 'fields.f90',
    output: 'fields-flang',
    command: [
      flang, cpu_devices, '-g', '-module-dir', '@OUTDIR@/..', '@INPUT@', '-o', '@OUTPUT@',
      '-Wl,--device-linker=' + flang_device.full_path(),
    ],
    depends: flang_device,
    build_by_default: true,
  )
endif
mpicc = find_program('mpicc.openmpi', required: false)
if gcc_offloads and 'openmpi' in mpi_libraries and mpicc.found()
  shared_library('counting-tool', 'counting_tool.c', dependencies: mpi_libraries['openmpi'])
  openmp_programs += {
    'halos': ['halos.c', [mpicc, with_standin]],
    'halos-with-tool': [['halos.c', 'counting_tool.c'], [mpicc, with_standin]],
  }
endif
foreach name, build : openmp_programs
  custom_target(name,
    input: build[0],
    output: name,
    command: [build[1], '-g', '-D_GNU_SOURCE', '@INPUT@', '-o', '@OUTPUT@'],
    build_by_default: true,
  )
endforeach

if not have_cuda
  subdir_done()
endif

executable('ranges-roctx', 'ranges.c', link_with: [cudart_static, tools], kwargs: plain)
if cc.has_header('nvtx3/nvToolsExt.h', dependencies: cuda_headers)
  executable('ranges-nvtx', 'ranges.c', link_with: cudart_static, kwargs: plain + {'c_args': '-DWITH_NVTX'})
  executable('domains', 'domains.c', link_with: cudart_static, kwargs: plain)
endif
