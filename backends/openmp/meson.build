# The compilers' interface to the runtimes is in no installed header, so this needs none.
backend_sources += files(
  'allocator.c',
  'backend.c',
  'constructs.c',
  'declared.c',
  'gcc.c',
  'items.c',
  'late_frees.c',
  'llvm.c',
  'llvm_images.c',
  'llvm_lifetime.c',
  'openacc.c',
  'padded_mappings.c',
  'presence.c',
  'regions.c',
  'routines.c',
  'runtime.c',
)
summary('OpenMP', true, bool_yn: true, section: 'Back ends')
