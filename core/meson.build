cc.has_header('uthash.h', required: true)
cc.has_header('libunwind.h', required: true)  # the library itself is loaded at run time

core_dependencies = [dependency('threads'), cc.find_library('dl')]

core = static_library('core',
  files(
    'allocations.c',
    'arena.c',
    'blocks.c',
    'copies.c',
    'emit.c',
    'engine.c',
    'findings.c',
    'frees.c',
    'graphs.c',
    'heap.c',
    'host.c',
    'launches.c',
    'leaks.c',
    'log.c',
    'modules.c',
    'names.c',
    'options.c',
    'paths.c',
    'ranges.c',
    'reach.c',
    'record.c',
    'resources.c',
    'sites.c',
    'spaces.c',
    'stacks.c',
    'table.c',
    'traffic.c',
    'writer.c',
  ),
  include_directories: root,
  gnu_symbol_visibility: 'hidden',
)
