backend_sources = []
backend_dependencies = []

subdir('cuda')
