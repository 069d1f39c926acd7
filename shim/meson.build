shim_sources = files(
  'delivery/command.c',
  'delivery/interim.c',
  'delivery/reporter.c',
  'delivery/snapshots.c',
  'delivery/spawn.c',
  'loader/imports.c',
  'loader/real_signals.c',
  'loader/symbol_tables.c',
  'loader/unknown_calls.c',
  'loader/unknown_imports.c',
  'loader/unloading.c',
  'process/actions.c',
  'process/ending.c',
  'process/exec.c',
  'process/exits.c',
  'process/forking.c',
  'process/handled_signals.c',
  'process/identity.c',
  'process/inheritance.c',
  'process/open_calls.c',
  'process/postponed_signals.c',
  'process/reentry.c',
  'process/roomy_stack.c',
  'process/signals.c',
  'process/start.c',
)

# A sanitizer calls dlsym, getenv and free, and starts threads, before it is ready to check them.
shim_early = static_library('early',
  'loader/dlsym.c',
  'loader/hook_table.c',
  'loader/lookup.c',
  'loader/offers.c',
  'process/libc_free.c',
  'process/signal_stacks.c',
  c_args: [in_archive, '-fno-sanitize=all'],
  include_directories: root,
  gnu_symbol_visibility: 'hidden',
)

shim_exports = files('loader/exports.map', 'loader/preemptible.list')
shim_link_args = [
  '-Wl,--version-script=' + meson.current_source_dir() / 'loader/exports.map',
  '-Wl,--dynamic-list=' + meson.current_source_dir() / 'loader/preemptible.list',
  '-Wl,-z,now',  # a signal handler must not find a symbol still to bind
  '-Wl,-z,nodelete',
  '-Wl,--sort-section=alignment',  # keeps the small variables together, apart from the buffers
]
