cuda_homes = [get_option('toolkit')]
if cuda_homes == ['']
  nvcc_on_path = find_program('nvcc', required: false)
  cuda_homes = nvcc_on_path.found() ? [fs.parent(fs.parent(nvcc_on_path.full_path()))] : []
  cuda_homes += ['/usr/local/cuda', '/opt/cuda', '/usr']
endif

cuda_home = ''
foreach home : get_option('cuda').disabled() ? [] : cuda_homes
  # conda keeps the headers under targets/.
  foreach folder : [home / 'include', home / 'targets' / host_machine.cpu_family() + '-linux/include']
    if cuda_home == '' and fs.is_file(folder / 'cuda.h')
      # -isystem /usr/include would upset the order of the compiler's own headers.
      flags = folder == '/usr/include' ? [] : ['-isystem', folder]
      if cc.get_define('CUDA_VERSION', prefix: '#include <cuda.h>', args: flags).to_int() >= 12000
        cuda_home = home
        cuda_include = folder
        cuda_headers = declare_dependency(compile_args: flags)
      endif
    endif
  endforeach
endforeach

have_cuda = get_option('cuda').require(cuda_home != '',
  error_message: 'cuda.h of CUDA 12 or later was not found; set -Dtoolkit').allowed()

if have_cuda
  backend_dependencies += cuda_headers
  backend_sources += files(
    'allocator.c',
    'backend.c',
    'captures.c',
    'context_table.c',
    'contexts.c',
    'copies.c',
    'deep/contexts.c',
    'deep/graph_substitutes.c',
    'deep/loading.c',
    'deep/nvrtc.c',
    'deep/occupancy.c',
    'deep/sources.c',
    'deep/state.c',
    'deep/substitutes.c',
    'deep/variants.c',
    'device_ops.c',
    'driver.c',
    'formats.c',
    'graphs.c',
    'handles.c',
    'launches.c',
    'memory.c',
    'ordering.c',
    'own_work.c',
    'prefetches.c',
    'progress.c',
    'resolver.c',
    'scrubs.c',
    'sharing.c',
    'streams.c',
    'topology.c',
    'virtual_memory.c',
  )
else
  message('The CUDA back end is left out: it needs cuda.h of CUDA 12 or later (see -Dtoolkit).')
endif
summary('CUDA', have_cuda, bool_yn: true, section: 'Back ends')
