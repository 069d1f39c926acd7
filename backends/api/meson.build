backend_sources += files('checks.c', 'memory.c', 'records.c')
public_headers = include_directories('.')
install_headers('spacesan.h')
