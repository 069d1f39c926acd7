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
relative = ['realpath', '--canonicalize-missing', '--no-symlinks', '--relative-to']
to_command = run_command(relative, libdir, bindir, check: true).stdout().strip()
to_library = run_command(relative, bindir, libdir, check: true).stdout().strip()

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

# A hook runs with cold caches, so its path has to be short and in one piece.
is_tuned = cc.get_id() == 'gcc' and get_option('b_sanitize') == 'none' and get_option('optimization') in ['2', '3']
whole_program = is_tuned ? ['-flto', '-flto-partition=one'] : []
whole_program += cc.get_supported_arguments('-mstringop-strategy=libcall')  # rep stos is slow to start
whole_program += ['-fdata-sections', '-fno-plt']
in_archive = whole_program + ('-flto' in whole_program ? ['-ffat-lto-objects'] : [])

subdir('core')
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
  install_rpath: '$ORIGIN',
)

# The header finds the library at run time, so the linker would think it unused.
import('pkgconfig').generate(
  name: 'spacesan',
  description: 'Memory-space sanitizer for CUDA, HIP and OpenMP offload',
  libraries: '-Wl,--push-state,--no-as-needed -L${libdir} -lspacesan -Wl,--pop-state'.split(),
)
install_man('docs/spacesan.1')

command = executable('spacesan', 'reports/commands/main.c',
  dependencies: reports,
  install: true,
  install_rpath: '$ORIGIN' / to_library,
)

if get_option('tests')
  subdir('tests')
endif
