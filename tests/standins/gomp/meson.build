shared_library('gomp-plugin-nvptx', 'plugin.c', soversion: '1', c_args: '-Wno-unused-parameter')
gomp_image = files('image.c')
