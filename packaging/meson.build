# What lets other builds find spacesan. All paths in it are relative, so the tree can be moved.
cmake_folder = libdir / 'cmake/spacesan'
cmake_values = {
  'version': meson.project_version(),
  'to_command': run_command(relative, cmake_folder, bindir, check: true).stdout().strip(),
  'to_header': run_command(relative, cmake_folder, includedir, check: true).stdout().strip(),
}
foreach name : ['spacesan-config.cmake', 'spacesan-config-version.cmake']
  configure_file(input: 'cmake' / name + '.in', output: name, configuration: cmake_values,
    install_dir: library_folder / 'cmake/spacesan')
endforeach

if not get_option('wheel')
  # The header finds the library at run time, so the linker would think it unused.
  import('pkgconfig').generate(
    name: 'spacesan',
    description: 'Memory-space sanitizer for CUDA, HIP and OpenMP offload',
    libraries: '-Wl,--push-state,--no-as-needed -L${libdir} -lspacesan -Wl,--pop-state'.split(),
  )
endif
