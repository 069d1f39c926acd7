scenario_sources = files('copies.c', 'frees.c', 'graphs.c', 'leaks.c', 'main.c')
scenario_headers = files('api.h', 'scenario.h')

if have_cuda
  foreach name, settings : {
    'static': {'link_with': cudart_static},
    'shared': {'link_with': cudart_shared},
    'linked': {'link_with': [cudart_linked, cuda_standin], 'sources': files('cuda_driver.c')},
  }
    # Without optimisation, each call keeps its own frame and line.
    executable('standin-' + name, scenario_sources,
      dependencies: cuda_headers,
      include_directories: root,
      override_options: ['optimization=0'],
      kwargs: settings,
    )
  endforeach
endif

foreach name, command : nvcc_builds
  custom_target('nvcc-' + name,
    input: [scenario_sources, 'cuda_driver.c'],
    output: 'nvcc-' + name,
    command: [command, '-x', 'cu', '@INPUT@', '-o', '@OUTPUT@', link_driver],
    depend_files: scenario_headers,
    build_by_default: gpu_programs,
  )
endforeach
