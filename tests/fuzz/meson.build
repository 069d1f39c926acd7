# Only a build with -fsanitize=fuzzer-no-link can link it; any other checks that it compiles.
build_target('parsers', 'parsers.c', '../../backends/hip/bundles.c',
  target_type: '-fsanitize=fuzzer-no-link' in get_option('c_args') ? 'executable' : 'static_library',
  c_args: '-Wno-unused-parameter',
  link_args: '-fsanitize=fuzzer',
  dependencies: [reports, core_dependencies],
)
