executable('holders', 'holders.cpp',
  link_with: [cudart_linked, cuda_standin],
  dependencies: [cuda_headers, dependency('threads'), cc.find_library('dl')],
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
