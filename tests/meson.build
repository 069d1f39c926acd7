add_languages('cpp', native: false)

# Programs for a real GPU are built only on request, because nvcc is slow.
gpu_programs = get_option('gpu_tests')
nvcc_builds = {}
if gpu_programs
  nvcc_flags = ['-g', '-w', '-I', meson.project_source_root()]
  cuda_libraries = fs.is_dir(cuda_home / 'lib64') ? cuda_home / 'lib64' : cuda_home / 'lib'
  nvcc = [find_program(cuda_home / 'bin/nvcc'), nvcc_flags, '-L', cuda_libraries]
  # The other nvcc shares only the driver's stub, so that it links its own release of the runtime.
  link_driver = ['-L', cuda_libraries / 'stubs', '-lcuda']
  nvcc_builds = {
    'static': nvcc,
    'shared': [nvcc, '-cudart', 'shared'],
    'per-thread': [nvcc, '-default-stream', 'per-thread'],
  }
  if get_option('other_nvcc') != ''
    nvcc_builds += {'other': [find_program(get_option('other_nvcc')), nvcc_flags]}
  endif
endif

# clang and hipcc compile for the machine that they run on.
is_native = not meson.is_cross_build()
clang = find_program('clang-19', required: false)
have_clang = is_native and clang.found()
bundler = find_program('clang-offload-bundler-19', required: false)
if have_clang
  llvm_libraries = fs.parent(fs.parent(run_command(clang, '-print-resource-dir', check: true).stdout().strip()))
  cpu_devices = [
    '-fopenmp', '-fopenmp-targets=@0@-pc-linux-gnu'.format(host_machine.cpu_family()),
    '-Wl,-rpath,' + llvm_libraries,
  ]
  clang_for_cpu_devices = [clang, cpu_devices]
endif

if have_cuda
  subdir('standins/ptx')
  subdir('standins/cuda')
  subdir('standins/torch')
endif
if have_hip and is_native
  subdir('standins/hsa')
endif
subdir('standins/gomp')

# Only a GCC that was configured for offloading keeps a table of the target regions.
uses_table = 'extern void *__offload_func_table[]; int main(void) { return !!__offload_func_table[0]; }'
gcc_offloads = cc.links(uses_table, args: '-fopenmp', name: 'the table of target regions')

mpi_libraries = {}
foreach name, package : is_native ? {'openmpi': 'ompi-c', 'mpich': 'mpich'} : {}
  mpi = dependency(package, required: false, method: 'pkg-config', include_type: 'system')
  mpi_libraries += mpi.found() ? {name: mpi} : {}
endforeach

if have_cuda
  subdir('programs')
  subdir('core/programs')
  subdir('shim/programs')
  subdir('reports/programs')
endif
subdir('backends/programs')
subdir('rewriter')
subdir('scenarios')
subdir('fuzz')
if gpu_programs
  subdir('gpu')
endif
subdir('bench')

# Each unit test, and the sources that it needs besides those of core/ and reports/.
units = {
  'core/unit/test_blocks.c': [],
  'core/unit/test_launch_checks.c': [],
  'core/unit/test_leaks.c': [],
  'core/unit/test_notices.c': [],
  'core/unit/test_options.c': [],
  'core/unit/test_order.c': [],
  'core/unit/test_pending_copies.c': [],
  'core/unit/test_pointer_scan.c': [],
  'core/unit/test_ranges.c': [],
  'core/unit/test_spaces.c': [],
  'core/unit/test_recycling.c': [],
  'core/unit/test_strict.c': [],
  'core/unit/test_tensor_poison.c': [],
  'core/unit/test_usage_history.c': [],
  'reports/unit/test_report_types.c': [],
  'reports/unit/test_words.c': [],
}
unit_targets = []
if have_hipcc and bundler.found()
  units += {'backends/unit/test_bundles.c': hip_bundles}
  unit_targets += hip_modules
endif
foreach source, more : units
  unit_targets += executable(fs.stem(source), source, more,
    c_args: ['-Wno-unused-parameter', '-DMODULES="@0@"'.format(meson.project_build_root() / 'tests/scenarios')],
    link_args: '-fno-lto',  # or each test would optimise the archives again
    dependencies: [dependency('cmocka'), reports, core_dependencies],
  )
  test(fs.stem(source), unit_targets[-1], suite: 'unit', timeout: 300)
endforeach
alias_target('unit-tests', unit_targets)

pytest = find_program('pytest-3', 'pytest')
test_environment = {
  'SPACESAN_BUILD': meson.project_build_root(),
  'SPACESAN_CUDA_HOME': cuda_home,
  'SPACESAN_CUDA_INCLUDE': have_cuda ? cuda_include : '',
  'SPACESAN_HIP6': get_option('other_rocm'),
  'SPACESAN_C10': get_option('libc10'),
  'SPACESAN_SARIF_SCHEMA': get_option('sarif_schema'),
  'SPACESAN_PYTHONS': ' '.join(get_option('other_pythons')),
  'PYTHONDONTWRITEBYTECODE': '1',
  # Meson would fill freed memory with a random byte, and a failure would be hard to repeat.
  'MALLOC_PERTURB_': '165',
}
foreach suite, arguments : {
  'standin': ['--ignore', meson.current_source_dir() / 'gpu', meson.current_source_dir()],
  'gpu': [meson.current_source_dir() / 'gpu'],
}
  test(suite, pytest,
    args: ['-q', '-n', 'auto', '-p', 'no:cacheprovider', arguments],
    env: test_environment,
    suite: suite,
    is_parallel: false,
    timeout: 3000,
  )
endforeach
