standin_args = ['-Wno-unused-parameter']

cuda_standin = shared_library('cuda',
  'allocations.c', 'call_log.c', 'contexts.c', 'copies.c', 'executables.c', 'functions.c', 'graphs.c',
  'handles.c', 'images.c', 'late_memsets.c', 'launches.c', 'managed.c', 'memory.c', 'modules.c', 'ordering.c',
  'resolver.c', 'sharing.c', 'virtual_memory.c', '../kernels.c',
  soversion: '1',
  c_args: standin_args,
  dependencies: [cuda_headers, dependency('threads'), cc.find_library('dl')],
  include_directories: root,
  gnu_symbol_visibility: 'hidden',
  link_with: ptx_interpreter,
  # Like NVIDIA's, it brings no C++ library into a program.
  link_args: ['-Wl,-Bsymbolic', '-static-libstdc++', '-static-libgcc', '-Wl,--exclude-libs,ALL'],
)

# Like NVIDIA's, the runtime has names but no lines, and keeps its frames.
runtime = {
  'c_args': standin_args + ['-g0', '-fno-optimize-sibling-calls'],
  'dependencies': [cuda_headers, dependency('threads'), cc.find_library('dl')],
  'include_directories': root,
}
runtime_sources = ['runtime.c', 'runtime_kernels.c', 'runtime_registry.c']
cudart_static = static_library('cudart_static', runtime_sources, kwargs: runtime)
cudart_shared = shared_library('cudart', runtime_sources, kwargs: runtime)
cudart_linked = static_library('cudart_linked', runtime_sources,
  link_with: cuda_standin,
  kwargs: runtime + {'c_args': runtime['c_args'] + ['-DLINKED']},
)

# nvcc_for_standin builds a program that runs over the stand-in. Its target depends on standin_libraries.
standin_nvcc = find_program(cuda_home / 'bin/nvcc', required: false)
have_nvcc = is_native and standin_nvcc.found()
if have_nvcc
  standin_libraries = [cuda_standin, cudart_shared]
  nvcc_for_standin = [
    standin_nvcc, '-g', '-w', '-std=c++17', '-arch=sm_90', '-cudart', 'none', '-I', meson.project_source_root(),
    '@INPUT@', '-o', '@OUTPUT@', '-L', meson.current_build_dir(), '-lcudart', '-l:libcuda.so.1',
  ]
  foreach name, flag : {'interpreted': '-O1', 'interpreted-debug': '-G'}
    custom_target(name,
      input: '../ptx/kernels.cu',
      output: name,
      command: [nvcc_for_standin, flag],
      depends: standin_libraries,
      build_by_default: true,
    )
  endforeach
endif
