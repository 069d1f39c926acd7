foreach name : ['options', 'ranges', 'records', 'words']
  test(name,
    executable('test_' + name, 'test_' + name + '.c',
      c_args: '-Wno-unused-parameter',
      dependencies: [dependency('cmocka'), reports, core_dependencies],
    ),
    suite: 'unit',
  )
endforeach

if have_hip and hipcc.found() and bundler.found()
  test('bundles',
    executable('test_bundles', 'test_bundles.c', hip_bundles,
      c_args: ['-Wno-unused-parameter', '-DMODULES="@0@"'.format(meson.project_build_root() / 'tests/scenarios')],
      dependencies: [dependency('cmocka'), core_dependencies],
      include_directories: root,
    ),
    suite: 'unit',
  )
endif
