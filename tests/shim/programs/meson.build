foreach name : ['signalled', 'belongings', 'hosts']
  executable(name, name + '.c', link_with: cudart_static, kwargs: plain)
endforeach
executable('loading', 'loading.c', link_with: cuda_standin, export_dynamic: true, kwargs: plain)
shared_module('waiter', 'waiter.c', kwargs: plain)
shared_module('thrower', 'thrower.cpp', dependencies: dependency('threads'))
shared_module('rival', 'rival.c')
executable('loader', 'loader.c', kwargs: plain)
shared_module('plugin', 'plugin.c', link_with: cuda_standin, kwargs: plain)
