add_languages('cpp', native: false)

shared_module('future_hip', 'future_hip.c')

if have_clang
  foreach name, flags : {'ompt_tool': ['-shared', '-fPIC'], 'shared_memory': []}
    custom_target(name,
      input: name + '.c',
      output: name,
      command: [flags == [] ? clang_for_cpu_devices : clang, '-g', flags, '@INPUT@', '-o', '@OUTPUT@'],
      build_by_default: true,
    )
  endforeach
endif

tools = shared_library('tools', 'tools.c', c_args: '-Wno-unused-parameter')
shared_module('thrower', 'thrower.cpp', dependencies: dependency('threads'))
shared_module('rival', 'rival.c')

debian_kokkos = meson.get_compiler('cpp').find_library('trilinos_kokkoscore', required: false)
if debian_kokkos.found()
  executable('kokkos', 'kokkos.cpp',
    cpp_args: ['-isystem', '/usr/include/trilinos'],
    dependencies: debian_kokkos,
    override_options: ['optimization=0'],
  )
endif

if not have_cuda
  subdir_done()
endif

plain = {
  'c_args': ['-Wno-unused-parameter'],
  'dependencies': [cuda_headers, dependency('threads'), cc.find_library('dl')],
  'include_directories': root,
  'override_options': ['optimization=0'],
}

foreach name : ['endings', 'hosts', 'threads', 'workload']
  executable(name, name + '.c', link_with: cudart_static, kwargs: plain)
endforeach
executable('exporter-static', 'exporter.c', link_with: cudart_static, kwargs: plain)
executable('exporter-shared', 'exporter.c', link_with: cudart_shared, kwargs: plain)
executable('exporter-stripped', 'exporter.c', link_with: cudart_static, link_args: '-s', kwargs: plain)
executable('exporter-idle', 'exporter.c', link_with: cudart_static, kwargs: plain + {'c_args': '-DNO_EXPORT'})
executable('ranges-roctx', 'ranges.c', link_with: [cudart_static, tools], kwargs: plain)
if cc.has_header('nvtx3/nvToolsExt.h', dependencies: cuda_headers)
  executable('ranges-nvtx', 'ranges.c', link_with: cudart_static, kwargs: plain + {'c_args': '-DWITH_NVTX'})
endif
executable('loader', 'loader.c', kwargs: plain)
shared_module('plugin', 'plugin.c', link_with: cuda_standin, kwargs: plain)

foreach name : ['c10_cuda', 'cublas']
  executable('user-of-' + name, 'framework_user.c',
    link_with: [shared_library(name, 'framework.c', link_with: cuda_standin, kwargs: plain), cuda_standin],
    kwargs: plain,
  )
endforeach

executable('solver', 'solver.cpp',
  link_with: cudart_shared,
  dependencies: cuda_headers,
  override_options: ['optimization=2', 'debug=true'],
)
foreach name, runtime : {'static': cudart_static, 'shared': cudart_shared}
  executable('namesakes-' + name, 'namesakes.cpp',
    link_with: runtime,
    dependencies: cuda_headers,
    override_options: ['optimization=0', 'debug=false'],
  )
endforeach
executable('keepers', 'keepers.cpp',
  link_with: cudart_static,
  dependencies: cuda_headers,
  override_options: ['optimization=0', 'cpp_std=c++17'],
)

foreach area : ['process', 'command', 'names', 'leaks', 'openmp']
  subdir(area)
endforeach
