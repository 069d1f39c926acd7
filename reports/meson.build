reports_dependencies = [
  dependency('jansson'), dependency('libdw'), dependency('libelf'),
  cc.find_library('iberty'), core_dependencies,
]

# Embedded in the same way as core/interface/owners.supp.
data_digest = ''
foreach name : ['symbols/frames.supp', 'formats/html/page.css']
  fs.read(name)
  data_digest += fs.hash(name, 'md5')
endforeach

reports_sources = files(
  'analysis/advice.c',
  'analysis/assemble.c',
  'analysis/comparison.c',
  'analysis/job.c',
  'analysis/launchers.c',
  'analysis/load.c',
  'analysis/spread.c',
  'analysis/suppressions.c',
  'analysis/suspects.c',
  'analysis/tables.c',
  'analysis/triage.c',
  'analysis/verdict.c',
  'commands/diff.c',
  'commands/doctor.c',
  'commands/flags.c',
  'commands/installation.c',
  'commands/merge.c',
  'commands/report.c',
  'commands/run.c',
  'formats/output.c',
  'formats/text.c',
  'formats/text_findings.c',
  'formats/html/html.c',
  'formats/html/html_tables.c',
  'formats/html/markup.c',
  'supervisor/child.c',
  'supervisor/descendants.c',
  'supervisor/inert.c',
  'supervisor/run_folder.c',
  'supervisor/supervisor.c',
  'supervisor/witness.c',
  'support/fail.c',
  'support/files.c',
  'support/json.c',
  'support/number_sets.c',
  'support/pipes.c',
  'support/protection.c',
  'support/rows.c',
  'support/terminal.c',
  'symbols/cxx_names.c',
  'symbols/dwarf.c',
  'symbols/elf_facts.c',
  'symbols/folding.c',
  'symbols/frames.c',
  'symbols/region_text.c',
  'symbols/rules.c',
  'symbols/site_names.c',
  'symbols/sources.c',
  'wording/captions.c',
  'wording/wording.c',
)

reports = declare_dependency(
  link_with: [
    static_library('reports', reports_sources,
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
