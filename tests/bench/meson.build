custom_target('calls',
  input: 'calls.cu',
  output: 'calls',
  command: [nvcc, '-O2', '@INPUT@', '-o', '@OUTPUT@'],
  depend_files: 'worker.h',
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
