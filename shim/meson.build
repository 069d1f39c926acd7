shim_sources = files(
  'command.c',
  'guard.c',
  'hook.c',
  'interim.c',
  'libc_free.c',
  'lookup.c',
  'offers.c',
  'process.c',
  'reporter.c',
  'signals.c',
  'snapshots.c',
  'spawn.c',
)

shim_exports = files('exports.map')
shim_link_args = [
  '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
  '-Wl,-Bsymbolic',  # the address of an export is ours, whoever else defines the name
  '-Wl,-z,now',  # a signal handler must not find a symbol still to bind
  '-Wl,-z,nodelete',
]
