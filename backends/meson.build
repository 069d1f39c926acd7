backend_sources = files(
  'annotations.c',
  'kokkos/discovery.c',
  'kokkos/own_callbacks.c',
  'kokkos/tool.c',
  'nvtx/nvtx.c',
  'nvtx/roctx.c',
  'own_streams.c',
  'python/frames.c',
  'python/pools.c',
)
backend_dependencies = []

subdir('api')
subdir('cuda')
subdir('hip')
subdir('openmp')
