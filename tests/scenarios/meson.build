portable_sources = files('copies.c', 'frees.c', 'interface.c', 'kernels.c', 'leaks.c', 'main.c', 'waste.c')
scenario_sources = portable_sources + files('graphs.c', 'races.c')
driver_scenarios = files('cuda_copies.c', 'cuda_downloads.c', 'cuda_driver.c', 'cuda_waits.c')
openmp_scenarios = files('openmp.c', 'openmp_stale.c', 'openmp_strict.c', 'openmp_syscalls.c')
scenario_headers = files('api.h', 'api_hip.h', 'api_openmp.h', 'cuda_streams.h', 'kernels.h', 'scenario.h')

if have_cuda
  foreach name, settings : {
    'static': {'link_with': cudart_static},
    'shared': {'link_with': cudart_shared},
    'linked': {'link_with': [cudart_linked, cuda_standin], 'sources': [driver_scenarios, 'cuda_standin.c']},
  }
    # Without optimisation, each call keeps its own frame and line.
    executable('standin-' + name, scenario_sources,
      dependencies: cuda_headers,
      include_directories: root,
      override_options: ['optimization=0'],
      kwargs: settings,
    )
  endforeach
  executable('cuda-hooks',
    'cuda_hooks_graphs.c', 'cuda_hooks_handles.c', 'cuda_hooks_launches.c', 'cuda_hooks_memory.c',
    'cuda_hooks_ordering.c', 'main.c',
    dependencies: cuda_headers,
    include_directories: root,
    link_with: [cudart_linked, cuda_standin],
    override_options: ['optimization=0'],
  )
  executable('tensors', 'tensors.c', 'tensor_poison.c', 'main.c',
    dependencies: cuda_headers,
    include_directories: root,
    link_with: [cudart_linked, cuda_standin, torch_standin],
    override_options: ['optimization=0'],
  )
  if cc.has_header('nvtx3/nvToolsExtMem.h', dependencies: cuda_headers)
    executable('nvtx-heaps', 'nvtx_heaps.c', 'main.c',
      dependencies: [cuda_headers, cc.find_library('dl')],
      include_directories: root,
      link_with: cudart_static,
      override_options: ['optimization=0'],
    )
  endif
  foreach name, mpi : mpi_libraries
    executable(name, 'mpi.c', 'main.c',
      dependencies: [cuda_headers, mpi],
      include_directories: root,
      link_with: [cudart_linked, cuda_standin],
      override_options: ['optimization=0'],
    )
  endforeach
  executable('cuda-gaps', 'cuda_gaps.c',
    dependencies: [cuda_headers, cc.find_library('dl')],
    include_directories: root,
    link_with: [cudart_linked, cuda_standin],
  )
endif

foreach name, command : nvcc_builds
  custom_target('nvcc-' + name,
    input: [scenario_sources, driver_scenarios],
    output: 'nvcc-' + name,
    command: [command, '-x', 'cu', '@INPUT@', '-o', '@OUTPUT@', link_driver],
    depend_files: scenario_headers,
    build_by_default: gpu_programs,
  )
endforeach

# One file includes them all, because nvcc takes long to start.
inside_scenarios = {
  'input': 'inside.cu',
  'depend_files': [scenario_headers, 'inside.h', 'inside_bounds.cu', 'inside_launches.cu', 'inside_shadows.cu', 'main.c'],
  'build_by_default': true,
}
if have_cuda and have_nvcc
  foreach name, flag : {'inside': '-lineinfo', 'inside-debug': '-G'}
    custom_target(name,
      output: name,
      command: [nvcc_for_standin, '--extended-lambda', flag],
      depends: standin_libraries,
      kwargs: inside_scenarios,
    )
  endforeach
endif
foreach name, command : nvcc_builds
  if name in ['static', 'other']
    custom_target('nvcc-inside-' + name,
      output: 'nvcc-inside-' + name,
      command: [command, '-std=c++17', '--extended-lambda', '-arch=sm_90', '-lineinfo', '@INPUT@', '-o', '@OUTPUT@', link_driver],
      kwargs: inside_scenarios,
    )
  endif
endforeach

scenario_flags = ['-g', '-O0', '-w', '-I', meson.project_source_root()]

hipcc = find_program('hipcc', required: false, dirs: have_hip ? [hip_home / 'bin'] : [])
have_hipcc = have_hip and is_native and hipcc.found()
if have_hipcc
  hip_command = [hipcc, '--offload-arch=gfx90a', scenario_flags]
  # ROCm 5.2 declares per-thread functions for events and does not export them.
  hip_builds = {
    'hip': [[], [scenario_sources, 'hip.hip']],
    'hip-per-thread': [['-fgpu-default-stream=per-thread'], portable_sources],
  }
  foreach name, build : hip_builds
    custom_target(name,
      input: build[1],
      output: name,
      command: [hip_command, build[0], '-x', 'hip', '@INPUT@', '-o', '@OUTPUT@'],
      depend_files: scenario_headers,
      build_by_default: true,
    )
  endforeach
  shared_library('rocm7', '../standins/rocm7.c', dependencies: cc.find_library('dl'))
  hip_modules = []
  hip_modules += custom_target('module.hipfb',
    input: 'module.hip',
    output: 'module.hipfb',
    command: [hip_command, '--offload-arch=gfx1030', '--genco', '@INPUT@', '-o', '@OUTPUT@'],
    build_by_default: true,
  )
endif

openmp_builds = {}
if gcc_offloads
  openmp_builds += {'gcc': [cc.cmd_array(), '-fopenmp', '-foffload=disable', '-DWITHOUT_IMAGES', gomp_image]}
endif
if have_clang
  openmp_builds += {'clang': clang_for_cpu_devices}
endif
foreach name, command : openmp_builds
  custom_target('openmp-' + name,
    input: [portable_sources, openmp_scenarios],
    output: 'openmp-' + name,
    command: [command, scenario_flags, '@INPUT@', '-o', '@OUTPUT@'],
    depend_files: scenario_headers,
    build_by_default: true,
  )
endforeach

if have_hipcc and bundler.found()
  code_object = custom_target('module.co',
    input: 'module.hip',
    output: 'module.co',
    command: [hip_command, '--genco', '--no-gpu-bundle-output', '@INPUT@', '-o', '@OUTPUT@'],
  )
  hip_modules += custom_target('module.compressed',
    input: code_object,
    output: 'module.compressed',
    command: [
      bundler, '-type=o', '-compress', '-bundle-align=4096', '-output=@OUTPUT@',
      '-targets=host-x86_64-unknown-linux-gnu,hipv4-amdgcn-amd-amdhsa--gfx90a',
      '-input=/dev/null', '-input=@INPUT@',
    ],
    build_by_default: true,
  )
endif
