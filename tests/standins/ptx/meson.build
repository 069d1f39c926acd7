ptx_interpreter = static_library('ptx',
  'arithmetic.cpp', 'barriers.cpp', 'calls.cpp', 'loader.cpp', 'memory.cpp', 'parser.cpp', 'scheduler.cpp',
  cpp_args: ['-frounding-math', '-ffp-contract=off', '-Wno-missing-field-initializers', '-g1'],
  dependencies: cuda_headers,
  include_directories: root,
  gnu_symbol_visibility: 'hidden',
  override_options: ['cpp_std=c++17', 'optimization=2'],
)
