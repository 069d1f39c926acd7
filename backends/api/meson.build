backend_sources += files('api.c', 'memory.c', 'records.c', 'testing.c')
public_headers = include_directories('.')
