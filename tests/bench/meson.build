if have_cuda
  executable('scale', 'scale.c',
    link_with: shared_library('cuda', 'idle_driver.c', soversion: '1', kwargs: plain),
    kwargs: plain,
  )
endif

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
