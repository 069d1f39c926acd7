# Programs that the tests of several folders run, and the settings of most others.
plain = {
  'c_args': ['-Wno-unused-parameter'],
  'dependencies': [cuda_headers, dependency('threads'), cc.find_library('dl')],
  'include_directories': root,
  'override_options': ['optimization=0'],
}

foreach name : ['endings', 'threads', 'workload']
  executable(name, name + '.c', link_with: cudart_static, kwargs: plain)
endforeach
