project('spacesan', 'c',
  version: '0.1.0',
  license: 'Apache-2.0',
  meson_version: '>=1.0',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=debugoptimized', 'libdir=lib',
    'b_ndebug=true', 'pkgconfig.relocatable=true'],
)

cc = meson.get_compiler('c')
fs = import('fs')
root = include_directories('.')

# The library and the command find each other by these, so an installed tree can be moved.
bindir = get_option('prefix') / get_option('bindir')
libdir = get_option('prefix') / get_option('libdir')
includedir = get_option('prefix') / get_option('includedir')
relative = ['realpath', '--canonicalize-missing', '--no-symlinks', '--relative-to']
to_command = run_command(relative, libdir, bindir, check: true).stdout().strip()
to_library = run_command(relative, bindir, libdir, check: true).stdout().strip()

# A wheel has the same tree, at the root of Python's environment. meson-python puts there what goes
# into datadir, and would hide what goes into libdir. It also takes binaries from the build, where
# the search path of the installed tree is not yet written.
is_wheel = get_option('wheel')
tree_root = get_option('datadir')
library_folder = is_wheel ? tree_root / get_option('libdir') : get_option('libdir')
library_rpath = is_wheel ? '' : '$ORIGIN'

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DVERSION="@0@"'.format(meson.project_version()),
  '-DLIBRARY_TO_COMMAND="@0@"'.format(to_command),
  '-DCOMMAND_TO_LIBRARY="@0@"'.format(to_library),
  '-Wshadow',
  '-Wno-psabi',
  '-Wno-missing-field-initializers',
  language: 'c',
)

# GCC takes a function that only uses atomics for one that changes no static variable. With this
# analysis it would read such variables before core_lock has returned.
add_project_arguments(cc.get_supported_arguments('-fno-ipa-reference'), language: 'c')

# A hook runs with cold caches, so its path has to be short and in one piece.
is_tuned = cc.get_id() == 'gcc' and get_option('b_sanitize') == 'none' and get_option('optimization') in ['2', '3']
whole_program = is_tuned ? ['-flto', '-flto-partition=one'] : []
whole_program += cc.get_supported_arguments('-mstringop-strategy=libcall')  # rep stos is slow to start
whole_program += ['-fdata-sections', '-fno-plt']
in_archive = whole_program + ('-flto' in whole_program ? ['-ffat-lto-objects'] : [])

subdir('core')
subdir('rewriter')
subdir('shim')
subdir('backends')
subdir('reports')

library = shared_library('spacesan', shim_sources, backend_sources,
  link_whole: [core, shim_early],
  dependencies: [core_dependencies, backend_dependencies],
  include_directories: root,
  gnu_symbol_visibility: 'hidden',
  c_args: whole_program,
  link_args: [shim_link_args, whole_program],
  link_depends: shim_exports,
  install: true,
  install_dir: library_folder,
  install_rpath: library_rpath,
)

# Only deep mode loads it, from beside the library.
shared_library('spacesan-rewriter',
  link_whole: rewriter,
  dependencies: rewriter_dependencies,
  install: true,
  install_dir: library_folder,
  install_rpath: library_rpath,
)

command = executable('spacesan', 'reports/commands/main.c',
  dependencies: reports,
  install: true,
  install_rpath: is_wheel ? '' : '$ORIGIN' / to_library,
)

if is_wheel
  install_data('backends/api/spacesan.h', install_dir: tree_root / get_option('includedir'))
  install_data('docs/spacesan.1', install_dir: tree_root / get_option('mandir') / 'man1')
  subdir('python')
else
  install_headers('backends/api/spacesan.h')
  install_man('docs/spacesan.1')
endif
subdir('packaging')

if get_option('tests')
  subdir('tests')
endif
