custom_target('calls',
  input: 'calls.cu',
  output: 'calls',
  command: [nvcc, '-O2', '@INPUT@', '-o', '@OUTPUT@'],
  build_by_default: true,
)
