# No MPI is linked, and no header of one is needed.
backend_sources += files(
  'collectives.c',
  'exchanges.c',
  'hooks.c',
  'library.c',
  'point_to_point.c',
  'requests.c',
  'unfollowed.c',
)
summary('MPI', true, bool_yn: true, section: 'Back ends')
