cupti_folders = [cuda_libraries, cuda_home / 'extras/CUPTI/lib64']
shared_library('cupti_counter', 'cupti_counter.c',
  c_args: ['-Wno-unused-parameter', '-isystem', cuda_home / 'extras/CUPTI/include'],
  dependencies: [cuda_headers, cc.find_library('cupti', dirs: cupti_folders)],
)

custom_target('libraries',
  input: 'libraries.cu',
  output: 'libraries',
  command: [
    nvcc, '@INPUT@', '-o', '@OUTPUT@', '-L', cuda_libraries,
    '-lcublas', '-lcufft', '-lcurand', '-lcusolver',
  ],
  build_by_default: true,
)
