units = {'blocks': [], 'launch_checks': [], 'notices': [], 'options': [], 'order': [], 'pointer_scan': [], 'ranges': [], 'spaces': [], 'strict': [], 'words': []}
unit_targets = []
if have_hipcc and bundler.found()
  units += {'bundles': hip_bundles}
  unit_targets += hip_modules
endif

foreach name, sources : units
  unit_targets += executable('test_' + name, 'test_' + name + '.c', sources,
    c_args: ['-Wno-unused-parameter', '-DMODULES="@0@"'.format(meson.project_build_root() / 'tests/scenarios')],
    dependencies: [dependency('cmocka'), reports, core_dependencies],
  )
  test(name, unit_targets[-1], suite: 'unit', timeout: 300)
endforeach
alias_target('unit-tests', unit_targets)
