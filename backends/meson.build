backend_sources = []
backend_dependencies = []

subdir('cuda')
subdir('hip')
subdir('openmp')
