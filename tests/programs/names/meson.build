optimised = plain + {'override_options': ['optimization=2', 'debug=true']}
executable('odd_frames', 'odd_frames.c', link_with: cudart_static, kwargs: optimised)
executable('plugin_host', 'plugin_host.c', link_with: cudart_static, kwargs: plain)
executable('call_sites', 'call_sites.cpp',
  link_with: cudart_static,
  dependencies: [cuda_headers, dependency('openmp', language: 'cpp')],
  override_options: ['optimization=2', 'debug=true'],
)
