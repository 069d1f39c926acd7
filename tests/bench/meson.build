if have_cuda
  idle_driver = shared_library('cuda', 'idle_driver.c', soversion: '1', kwargs: plain)
  idle_torch = shared_library('c10_cuda', 'idle_torch.cpp', link_with: [c10, idle_driver], kwargs: torch_settings)
  executable('scale', 'scale.c', link_with: [idle_driver, idle_torch], kwargs: plain)
  if 'mpich' in mpi_libraries
    executable('scale-mpi', 'scale_mpi.c',
      link_with: idle_driver,
      kwargs: plain + {'dependencies': [cuda_headers, mpi_libraries['mpich']]},
    )
  endif
endif

openmp_compilers = gcc_offloads ? {'scale-gcc': [cc.cmd_array(), with_standin]} : {}
openmp_compilers += have_clang ? {'scale-clang': clang_for_cpu_devices} : {}
foreach name, compiler : openmp_compilers
  custom_target(name,
    input: 'scale_openmp.c',
    output: name,
    command: [compiler, '-g', '-I', meson.project_source_root(), '@INPUT@', '-o', '@OUTPUT@'],
    depend_files: 'turns.h',
    build_by_default: true,
  )
endforeach

if not gpu_programs
  subdir_done()
endif

custom_target('calls',
  input: 'calls.cu',
  output: 'calls',
  command: [nvcc, '-O2', '@INPUT@', '-o', '@OUTPUT@'],
  depend_files: 'worker.h',
  build_by_default: true,
)

custom_target('kernels',
  input: 'kernels.cu',
  output: 'kernels',
  command: [nvcc, '-O2', '-std=c++17', '-arch=sm_90', '-lineinfo', '@INPUT@', '-o', '@OUTPUT@'],
  build_by_default: true,
)

if kokkos != ''
  custom_target('kokkos_step',
    input: 'kokkos_step.cu',
    output: 'kokkos_step',
    command: nvcc_with_kokkos,
    depend_files: 'worker.h',
    build_by_default: true,
  )
endif
