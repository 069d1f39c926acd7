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
  'openacc': ['openacc.c', [without_images, '-fopenacc']],
}
if have_clang
  openmp_programs += {
    'figures': ['figures.c', clang_for_cpu_devices],
    'waiting-host': ['waiting.c', clang_for_cpu_devices],
    'waiting-plugin': ['waiting.c', [clang_for_cpu_devices, '-shared', '-fPIC', '-DPLUGIN']],
    'zero-copy': ['zero_copy.c', clang_for_cpu_devices],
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
