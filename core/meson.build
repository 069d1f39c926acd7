cc.has_header('uthash.h', required: true)
cc.has_header('xxhash.h', required: true)

core_dependencies = [dependency('threads'), cc.find_library('dl')]

# The assembler embeds this, unknown to the compiler's list of dependencies. Reading it makes Meson
# reconfigure when it changes, and the digest then rebuilds.
fs.read('owners.supp')
embedding = [
  '-DDATA_FOLDER="@0@"'.format(meson.current_source_dir()),
  '-DDATA_DIGEST=' + fs.hash('owners.supp', 'md5'),
]

core = static_library('core',
  files(run_command(list_sources, check: true).stdout().split()),
  c_args: [in_archive, embedding],
  include_directories: root,
  gnu_symbol_visibility: 'hidden',
)
