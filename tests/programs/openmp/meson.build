without_images = [cc.cmd_array(), '-foffload=disable']
openmp_programs = {
  'figures-gcc': ['figures.c', [without_images, '-fopenmp']],
  'openacc': ['openacc.c', [without_images, '-fopenacc']],
}
if have_clang
  openmp_programs += {
    'figures': ['figures.c', clang_for_cpu_devices],
    'waiting-host': ['waiting.c', clang_for_cpu_devices],
    'waiting-plugin': ['waiting.c', [clang_for_cpu_devices, '-shared', '-fPIC', '-DPLUGIN']],
    'zero-copy': ['zero_copy.c', clang_for_cpu_devices],
  }
endif
foreach name, build : openmp_programs
  custom_target(name,
    input: build[0],
    output: name,
    command: [build[1], '-g', '-D_GNU_SOURCE', '@INPUT@', '-o', '@OUTPUT@'],
    build_by_default: true,
  )
endforeach

executable('late_pointer', 'late_pointer.c', link_with: cudart_static, kwargs: plain)
if cc.has_header('nvtx3/nvToolsExt.h', dependencies: cuda_headers)
  executable('domains', 'domains.c', link_with: cudart_static, kwargs: plain)
endif
