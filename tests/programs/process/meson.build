foreach name : ['signalled', 'belongings']
  executable(name, name + '.c', link_with: cudart_static, kwargs: plain)
endforeach
