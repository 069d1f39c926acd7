hip_home = ''
foreach home : get_option('hip').disabled() ? [] : [get_option('rocm'), '/opt/rocm', '/usr']
  has_comgr = (
    fs.is_file(home / 'include/amd_comgr.h') or fs.is_file(home / 'include/amd_comgr/amd_comgr.h')
  )
  if hip_home == '' and home != '' and has_comgr and fs.is_file(home / 'include/hip/hip_runtime_api.h')
    hip_home = home
  endif
endforeach

have_hip = get_option('hip').require(hip_home != '',
  error_message: 'the headers of HIP and comgr were not found; set -Drocm').allowed()

if have_hip
  hip_headers = declare_dependency(
    compile_args: ['-D__HIP_PLATFORM_AMD__', hip_home == '/usr' ? [] : ['-isystem', hip_home / 'include']],
  )
  backend_dependencies += hip_headers
  hip_bundles = files('bundles.c')
  backend_sources += hip_bundles + files(
    'allocator.c',
    'backend.c',
    'captures.c',
    'contexts.c',
    'copies.c',
    'device_ops.c',
    'graphs.c',
    'handles.c',
    'launches.c',
    'limits.c',
    'memory.c',
    'metadata.c',
    'modules.c',
    'ordering.c',
    'progress.c',
    'reservations.c',
    'resolver.c',
    'runtime.c',
    'sharing.c',
    'streams.c',
    'symbols.c',
    'virtual_memory.c',
  )
else
  message('The HIP back end is left out: it needs the headers of HIP and comgr (see -Drocm).')
endif
summary('HIP', have_hip, bool_yn: true, section: 'Back ends')
