reports_dependencies = [dependency('jansson'), dependency('libdw'), cc.find_library('iberty')]

# The assembler embeds these, unknown to the compiler's list of dependencies. Reading them makes
# Meson reconfigure when they change, and the digest then rebuilds.
data_digest = ''
foreach name : ['frames.supp', 'owners.supp']
  fs.read(name)
  data_digest += fs.hash(name, 'md5')
endforeach

reports = declare_dependency(
  link_with: [
    static_library('reports',
      files(
        'build.c',
        'fail.c',
        'fields.c',
        'findings.c',
        'merging.c',
        'names.c',
        'output.c',
        'patterns.c',
        'report.c',
        'run.c',
        'stacks.c',
        'suspects.c',
        'symbols.c',
        'text.c',
        'wording.c',
      ),
      c_args: [
        '-DDATA_FOLDER="@0@"'.format(meson.current_source_dir()),
        '-DDATA_DIGEST=' + data_digest,
      ],
      dependencies: reports_dependencies,
      include_directories: root,
    ),
    core,
  ],
  dependencies: reports_dependencies,
  include_directories: root,
)
