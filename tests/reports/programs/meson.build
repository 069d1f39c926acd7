# Lazy binding would overwrite the stale words that starter leaves on its stack.
executable('starter', 'starter.c', link_with: cudart_static, link_args: '-Wl,-z,now', kwargs: plain)

foreach name : ['c10_cuda', 'cublas']
  executable('user-of-' + name, 'framework_user.c',
    link_with: [shared_library(name, 'framework.c', link_with: cuda_standin, kwargs: plain), cuda_standin],
    kwargs: plain,
  )
endforeach

executable('solver', 'solver.cpp',
  link_with: cudart_shared,
  dependencies: cuda_headers,
  override_options: ['optimization=2', 'debug=true'],
)
foreach name, runtime : {'static': cudart_static, 'shared': cudart_shared}
  executable('namesakes-' + name, 'namesakes.cpp',
    link_with: runtime,
    dependencies: cuda_headers,
    override_options: ['optimization=0', 'debug=false'],
  )
endforeach
executable('call_sites', 'call_sites.cpp',
  link_with: cudart_static,
  dependencies: [cuda_headers, dependency('openmp', language: 'cpp')],
  include_directories: root,
  override_options: ['optimization=2', 'debug=true'],
)
