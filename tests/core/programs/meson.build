executable('exporter-static', 'exporter.c', link_with: cudart_static, kwargs: plain)
executable('exporter-shared', 'exporter.c', link_with: cudart_shared, kwargs: plain)
executable('exporter-stripped', 'exporter.c', link_with: cudart_static, link_args: '-s', kwargs: plain)
executable('exporter-idle', 'exporter.c', link_with: cudart_static, kwargs: plain + {'c_args': '-DNO_EXPORT'})
executable('late_pointer', 'late_pointer.c', link_with: cudart_static, kwargs: plain)

optimised = plain + {'override_options': ['optimization=2', 'debug=true']}
executable('odd_frames', 'odd_frames.c', link_with: cudart_static, kwargs: optimised)
executable('plugin_host', 'plugin_host.c', link_with: cudart_static, kwargs: plain)

executable('keepers', 'keepers.cpp',
  link_with: cudart_static,
  dependencies: cuda_headers,
  override_options: ['optimization=0', 'cpp_std=c++17'],
)
executable('holders', 'holders.cpp',
  link_with: [cudart_linked, cuda_standin],
  dependencies: [cuda_headers, dependency('threads'), cc.find_library('dl')],
  include_directories: root,
  override_options: ['optimization=0', 'cpp_std=c++17'],
)
shared_module('thread_local_slot', 'thread_local_slot.c')
shared_module('headerless_malloc', 'headerless_malloc.c', c_args: '-fno-builtin')

workers_builds = {'gcc': [cc.cmd_array(), '-fopenmp', '-foffload=disable']}
if have_clang
  workers_builds += {'clang': clang_for_cpu_devices}
endif
foreach name, command : workers_builds
  custom_target('workers-' + name,
    input: 'workers.c',
    output: 'workers-' + name,
    command: [command, '-g', '-D_GNU_SOURCE', '@INPUT@', '-o', '@OUTPUT@'],
    build_by_default: true,
  )
endforeach
