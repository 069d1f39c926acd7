cupti_folders = [cuda_libraries, cuda_home / 'extras/CUPTI/lib64']
shared_library('cupti_counter', 'cupti_counter.c',
  c_args: ['-Wno-unused-parameter', '-isystem', cuda_home / 'extras/CUPTI/include'],
  dependencies: [cuda_headers, cc.find_library('cupti', dirs: cupti_folders)],
)

custom_target('libraries',
  input: 'libraries.cu',
  output: 'libraries',
  command: [
    nvcc, '@INPUT@', '-o', '@OUTPUT@',
    '-lcublas', '-lcufft', '-lcurand', '-lcusolver',
  ],
  build_by_default: true,
)

custom_target('exporter',
  input: '../core/programs/exporter.c',
  output: 'exporter',
  command: [nvcc, '-x', 'cu', '@INPUT@', '-o', '@OUTPUT@'],
  build_by_default: true,
)

# clang 19 needs the tools of CUDA 12, and GCC its own offload compiler.
offload_builds = {}
if have_clang and get_option('other_nvcc') != ''
  other_home = fs.parent(fs.parent(get_option('other_nvcc')))
  other_target = other_home / 'targets' / host_machine.cpu_family() + '-linux'
  offload_builds += {'clang': [
    'sh', '-c', 'PATH=$0:$PATH exec "$@"', other_home / 'bin',  # for its ptxas and nvlink
    clang, '-fopenmp', '--offload-arch=sm_90', '--cuda-feature=+ptx81', '-Wl,-rpath,' + llvm_libraries,
    '--libomptarget-nvptx-bc-path=' + llvm_libraries,
    '--cuda-path=' + (fs.is_dir(other_target) ? other_target : other_home),
  ]}
endif
gcc_for_gpu = ['-fopenmp', '-no-pie', '-foffload=nvptx-none', '-foffload-options=nvptx-none=-misa=sm_80']
if cc.links('int main(void) {\n#pragma omp target\n;\n}', args: gcc_for_gpu, name: 'offload to NVPTX')
  offload_builds += {'gcc': [cc.cmd_array(), gcc_for_gpu]}
endif
foreach name, command : offload_builds
  foreach program, sources : {'offload': ['offload.c'], 'openmp': [portable_sources, openmp_scenarios]}
    custom_target(program + '-' + name + '-gpu',
      input: sources,
      output: program + '-' + name,
      command: [command, scenario_flags, '@INPUT@', '-o', '@OUTPUT@'],
      depend_files: scenario_headers,
      build_by_default: true,
    )
  endforeach
endforeach

mpicc = find_program('mpicc', required: false)
foreach name : mpicc.found() ? ['exchange', 'halos'] : []
  custom_target(name,
    input: name + '.cu',
    output: name,
    command: [
      nvcc, '-DOMPI_SKIP_MPICXX', '@INPUT@', '-o', '@OUTPUT@',
      run_command(mpicc, '--showme:compile', check: true).stdout().split(),
      run_command(mpicc, '--showme:link', check: true).stdout().split(),
    ],
    build_by_default: true,
  )
endforeach

custom_target('defects',
  input: ['defects.cu', '../scenarios/main.c'],
  output: 'defects',
  command: [
    nvcc, '-x', 'cu', '--extended-lambda', '-lineinfo', '@INPUT@', '-o', '@OUTPUT@',
    '-lcublas',
  ],
  depend_files: scenario_headers,
  build_by_default: true,
)

kokkos = get_option('kokkos')
if kokkos != ''
  nvcc_with_kokkos = [
    get_option('other_nvcc'), nvcc_flags, '-x', 'cu', '-O2', '-std=c++17', '--extended-lambda',
    '-arch=sm_90', '-I', kokkos / 'include', '@INPUT@', '-o', '@OUTPUT@',
    '-L', kokkos / 'lib', '-lkokkoscore', '-L', cuda_libraries / 'stubs', '-lcuda',
  ]
  custom_target('kokkos-cuda',
    input: '../backends/programs/kokkos.cpp',
    output: 'kokkos-cuda',
    command: nvcc_with_kokkos,
    build_by_default: true,
  )
endif
