# The assembler embeds runtime.ptx. Reading it makes Meson reconfigure when it changes, and the
# digest then rebuilds.
fs.read('runtime.ptx')
rewriter_flags = [
  '-DDATA_FOLDER="@0@"'.format(meson.current_source_dir()),
  '-DDATA_DIGEST=' + fs.hash('runtime.ptx', 'md5'),
]
rewriter_dependencies = [dependency('libzstd'), dependency('liblz4')]
rewriter_sources = files(
  'accesses.c',
  'bounds.c',
  'bounds_checks.c',
  'cubins.c',
  'descriptions.c',
  'effects.c',
  'fat_binaries.c',
  'first_uses.c',
  'functions.c',
  'groups.c',
  'images.c',
  'line_tables.c',
  'modules.c',
  'origins.c',
  'output.c',
  'parser.c',
  'poison_checks.c',
  'programs.c',
  'regions.c',
  'runtime.c',
  'shadow_checks.c',
  'synchronisation.c',
  'syntax.c',
  'tokens.c',
  'units.c',
  'workspace.c',
)

rewriter = static_library('rewriter', rewriter_sources,
  c_args: rewriter_flags,
  dependencies: rewriter_dependencies,
  include_directories: root,
  gnu_symbol_visibility: 'hidden',
)
