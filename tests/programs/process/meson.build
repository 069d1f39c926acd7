foreach name : ['signalled', 'belongings']
  executable(name, name + '.c', link_with: cudart_static, kwargs: plain)
endforeach
executable('loading', 'loading.c', link_with: cuda_standin, export_dynamic: true, kwargs: plain)
shared_module('waiter', 'waiter.c', kwargs: plain)
