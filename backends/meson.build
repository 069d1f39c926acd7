backend_sources = files(
  'common/annotations.c',
  'common/batches.c',
  'common/libc_calls.c',
  'common/own_handles.c',
  'frameworks/cupy/memory_hook.c',
  'frameworks/kokkos/discovery.c',
  'frameworks/kokkos/own_callbacks.c',
  'frameworks/kokkos/tool.c',
  'frameworks/nvtx/heaps.c',
  'frameworks/nvtx/messages.c',
  'frameworks/nvtx/nvtx.c',
  'frameworks/nvtx/roctx.c',
  'frameworks/python/c_api.c',
  'frameworks/python/frames.c',
  'frameworks/python/pools.c',
  'frameworks/pytorch/autograd.c',
  'frameworks/pytorch/device_pool.c',
  'frameworks/pytorch/hooks.c',
  'frameworks/pytorch/pinned_pool.c',
  'frameworks/pytorch/private_pools.c',
  'frameworks/pytorch/release.c',
  'frameworks/pytorch/strict_requests.c',
  'frameworks/pytorch/vtables.c',
)
backend_dependencies = []

subdir('api')
subdir('cuda')
subdir('hip')
subdir('mpi')
subdir('openmp')
