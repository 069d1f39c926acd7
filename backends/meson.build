backend_sources = files(
  'common/annotations.c',
  'common/batches.c',
  'common/own_streams.c',
  'frameworks/kokkos/discovery.c',
  'frameworks/kokkos/own_callbacks.c',
  'frameworks/kokkos/tool.c',
  'frameworks/nvtx/nvtx.c',
  'frameworks/nvtx/roctx.c',
  'frameworks/python/frames.c',
  'frameworks/python/pools.c',
)
backend_dependencies = []

subdir('api')
subdir('cuda')
subdir('hip')
subdir('openmp')
