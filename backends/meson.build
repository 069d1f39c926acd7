backend_sources = files('own_streams.c')
backend_dependencies = []

subdir('cuda')
subdir('hip')
subdir('openmp')
