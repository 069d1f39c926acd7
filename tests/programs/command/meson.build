if have_cuda
  executable('starter', 'starter.c', link_with: cudart_static, kwargs: plain)
endif
