shim_sources = []
foreach name : run_command(list_sources, check: true).stdout().split()
  if name not in ['hook.c', 'libc_free.c', 'lookup.c', 'offers.c', 'signal_stacks.c']
    shim_sources += files(name)
  endif
endforeach

# A sanitizer calls dlsym, getenv and free, and starts threads, before it is ready to check them.
shim_early = static_library('early', 'hook.c', 'libc_free.c', 'lookup.c', 'offers.c', 'signal_stacks.c',
  c_args: [in_archive, '-fno-sanitize=all'],
  include_directories: root,
  gnu_symbol_visibility: 'hidden',
)

shim_exports = files('exports.map', 'preemptible.list')
shim_link_args = [
  '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
  '-Wl,--dynamic-list=' + meson.current_source_dir() / 'preemptible.list',
  '-Wl,-z,now',  # a signal handler must not find a symbol still to bind
  '-Wl,-z,nodelete',
  '-Wl,--sort-section=alignment',  # keeps the small variables together, apart from the buffers
]
