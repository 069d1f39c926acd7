standin_args = ['-Wno-unused-parameter']

cuda_standin = shared_library('cuda',
  'allocations.c', 'call_log.c', 'contexts.c', 'copies.c', 'executables.c', 'graphs.c', 'handles.c',
  'launches.c', 'managed.c', 'memory.c', 'ordering.c', 'resolver.c', 'sharing.c', 'virtual_memory.c',
  '../kernels.c',
  soversion: '1',
  c_args: standin_args,
  dependencies: [cuda_headers, dependency('threads')],
  include_directories: root,
  gnu_symbol_visibility: 'hidden',
  link_args: '-Wl,-Bsymbolic',
)

# Like NVIDIA's, the runtime has names but no lines, and keeps its frames.
runtime = {
  'c_args': standin_args + ['-g0', '-fno-optimize-sibling-calls'],
  'dependencies': [cuda_headers, cc.find_library('dl')],
}
cudart_static = static_library('cudart_static', 'runtime.c', kwargs: runtime)
cudart_shared = shared_library('cudart', 'runtime.c', kwargs: runtime)
cudart_linked = static_library('cudart_linked', 'runtime.c',
  link_with: cuda_standin,
  kwargs: runtime + {'c_args': runtime['c_args'] + ['-DLINKED']},
)
