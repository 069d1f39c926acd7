executable('holders', 'holders.cpp',
  link_with: [cudart_linked, cuda_standin],
  dependencies: [cuda_headers, dependency('threads'), cc.find_library('dl')],
  override_options: ['optimization=0', 'cpp_std=c++17'],
)
shared_module('thread_local_slot', 'thread_local_slot.c')
shared_module('headerless_malloc', 'headerless_malloc.c', c_args: '-fno-builtin')
