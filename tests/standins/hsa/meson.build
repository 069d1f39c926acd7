shared_library('hsa-runtime64',
  'agents.c', 'copies.c', 'loader.c', 'memory.c', 'queues.c', 'remainder.c', 'signals.c',
  '../kernels.c',
  soversion: '1',
  c_args: '-Wno-unused-parameter',
  dependencies: [hip_headers, dependency('threads'), cc.find_library('dl')],
  include_directories: root,
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
)
