reports_dependencies = [
  dependency('jansson'), dependency('libdw'), dependency('libelf'),
  cc.find_library('iberty'), core_dependencies,
]

# The page has to be one file, so its modules are joined without their imports. An import must
# fit on one line, and each module comes after those that it imports.
page_modules = []
foreach name : ['data', 'dom', 'units', 'ranges', 'pager', 'table', 'stacks', 'filters', 'findings',
  'head', 'chart', 'flame', 'memory', 'copies', 'job', 'changes', 'main']
  page_modules += 'formats/html/page/@0@.js'.format(name)
endforeach
configure_file(input: page_modules, output: 'page.js', capture: true,
  command: ['sed', '/^import .*;$/d', '@INPUT@'])

# Embedded in the same way as core/interface/owners.supp.
data_digest = ''
foreach name : ['symbols/frames.supp', 'formats/html/page/page.html', 'formats/html/page/page.css'] + page_modules
  fs.read(name)
  data_digest += fs.hash(name, 'md5').substring(0, 8)
endforeach

reports_sources = files(
  'analysis/advice.c',
  'analysis/assemble.c',
  'analysis/comparison.c',
  'analysis/fingerprints.c',
  'analysis/growth.c',
  'analysis/inside.c',
  'analysis/lines.c',
  'analysis/load.c',
  'analysis/members.c',
  'analysis/merger.c',
  'analysis/open_constructs.c',
  'analysis/overview.c',
  'analysis/pragmas.c',
  'analysis/ranks.c',
  'analysis/spread.c',
  'analysis/suppressions.c',
  'analysis/suspects.c',
  'analysis/tables.c',
  'analysis/timelines.c',
  'analysis/triage.c',
  'analysis/verdict.c',
  'commands/diff.c',
  'commands/doctor.c',
  'commands/flags.c',
  'commands/installation.c',
  'commands/merge.c',
  'commands/report.c',
  'commands/run.c',
  'formats/formats.c',
  'formats/html/html.c',
  'formats/html/page_data.c',
  'formats/html/page_frames.c',
  'formats/json.c',
  'formats/junit.c',
  'formats/markdown.c',
  'formats/output.c',
  'formats/sarif.c',
  'formats/text.c',
  'formats/text_changes.c',
  'formats/text_findings.c',
  'model/findings.c',
  'model/record_types.c',
  'model/report.c',
  'model/report_types.c',
  'model/stacks.c',
  'model/tables.c',
  'supervisor/child.c',
  'supervisor/descendants.c',
  'supervisor/inert.c',
  'supervisor/run_folder.c',
  'supervisor/supervisor.c',
  'supervisor/witness.c',
  'support/checkouts.c',
  'support/fail.c',
  'support/files.c',
  'support/index.c',
  'support/json_building.c',
  'support/json_parsing.c',
  'support/json_reading.c',
  'support/json_writing.c',
  'support/lists.c',
  'support/markup.c',
  'support/number_sets.c',
  'support/pipes.c',
  'support/protection.c',
  'support/storage.c',
  'support/terminal.c',
  'support/types.c',
  'support/values.c',
  'symbols/cxx_names.c',
  'symbols/dwarf.c',
  'symbols/elf_facts.c',
  'symbols/first_use.c',
  'symbols/folding.c',
  'symbols/fortran_names.c',
  'symbols/frames.c',
  'symbols/locations.c',
  'symbols/region_text.c',
  'symbols/rules.c',
  'symbols/site_names.c',
  'symbols/sources.c',
  'symbols/tokens.c',
  'wording/captions.c',
  'wording/coverage.c',
  'wording/kernel_coverage.c',
  'wording/remedies.c',
  'wording/wording.c',
)

reports = declare_dependency(
  link_with: [
    static_library('reports', reports_sources,
      c_args: [
        '-DDATA_FOLDER="@0@"'.format(meson.current_source_dir()),
        '-DPAGE_SCRIPT="@0@"'.format(meson.current_build_dir() / 'page.js'),
        '-DDATA_DIGEST=' + data_digest,
      ],
      dependencies: reports_dependencies,
      include_directories: root,
    ),
    core,
    rewriter,
  ],
  dependencies: reports_dependencies,
  include_directories: root,
)
