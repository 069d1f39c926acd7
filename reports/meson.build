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
      files(
        'advice.c',
        'build.c',
        'captions.c',
        'child.c',
        'comparison.c',
        'diff.c',
        'doctor.c',
        'elf_facts.c',
        'fail.c',
        'fields.c',
        'files.c',
        'findings.c',
        'flags.c',
        'frames.c',
        'html.c',
        'html_tables.c',
        'installation.c',
        'job.c',
        'load.c',
        'markup.c',
        'merge.c',
        'merging.c',
        'names.c',
        'number_sets.c',
        'output.c',
        'patterns.c',
        'report.c',
        'run.c',
        'spread.c',
        'stacks.c',
        'suppressions.c',
        'suspects.c',
        'symbols.c',
        'tables.c',
        'terminal.c',
        'text.c',
        'text_findings.c',
        'tree.c',
        'verdict.c',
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
