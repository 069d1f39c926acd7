foreach name : ['options', 'ranges', 'records', 'words']
  test(name,
    executable('test_' + name, 'test_' + name + '.c',
      c_args: '-Wno-unused-parameter',
      dependencies: [dependency('cmocka'), reports, core_dependencies],
    ),
    suite: 'unit',
  )
endforeach
