# The compilers' interface to the runtimes is in no installed header, so this needs none.
backend_sources += files(
  'allocator.c',
  'backend.c',
  'constructs.c',
  'gcc.c',
  'llvm.c',
  'llvm_images.c',
  'openacc.c',
  'presence.c',
  'routines.c',
  'runtime.c',
)
summary('OpenMP', true, bool_yn: true, section: 'Back ends')
