executable('rewrite', 'rewrite.c', link_with: rewriter, include_directories: root)

if not have_cuda or not have_nvcc
  subdir_done()
endif

standin_nvcc_has_zstd = '--compress-mode' in run_command(standin_nvcc, '--help', check: true).stdout()

# The stand-in's GPU is of the architecture 90.
foreach name, flags : {
  'corpus.ptx': ['-ptx', '-arch=sm_90', '-lineinfo'],
  'corpus.cubin': ['-cubin', '-arch=sm_90', '-lineinfo', '-DONLY_FIRST'],
  'bare.cubin': ['-cubin', '-arch=sm_90', '-DONLY_FIRST'],
  'packed.fatbin': ['-fatbin', '-arch=sm_90', '-lineinfo', '-DONLY_FIRST'],
  'lz4.fatbin': ['-fatbin', '-arch=sm_90', '-lineinfo', '-DONLY_FIRST', standin_nvcc_has_zstd ? '--compress-mode=speed' : []],
  'other.fatbin': ['-fatbin', '-gencode=arch=compute_90,code=sm_90', '-gencode=arch=compute_80,code=compute_80', '-DONLY_FIRST'],
}
  custom_target(name,
    input: 'corpus.cu',
    output: name,
    command: [standin_nvcc, '-w', '-std=c++17', flags, '@INPUT@', '-o', '@OUTPUT@'],
    build_by_default: true,
  )
endforeach
