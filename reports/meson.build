reports_dependencies = [
  dependency('jansson'), dependency('libdw'), dependency('libelf'),
  cc.find_library('iberty'), core_dependencies,
]

# Embedded in the same way as core/owners.supp.
data_digest = ''
foreach name : ['frames.supp', 'page.css']
  fs.read(name)
  data_digest += fs.hash(name, 'md5')
endforeach

reports = declare_dependency(
  link_with: [
    static_library('reports',
      files(run_command(list_sources, check: true).stdout().split()),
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
