# Without optimisation, calls between its functions can be interposed, as those between PyTorch's libraries can.
torch_settings = {
  'dependencies': [cuda_headers, dependency('threads')],
  'include_directories': root,
  'override_options': ['optimization=0', 'cpp_std=c++17', 'b_lto=false'],
}
c10 = shared_library('c10', 'c10.cpp', kwargs: torch_settings)
torch_standin = shared_library('c10_cuda', 'c10_cuda.cpp', link_with: [c10, cuda_standin], kwargs: torch_settings)
shared_library('c10_cuda_unknown', 'c10.cpp', 'c10_cuda.cpp',
  cpp_args: '-DUNKNOWN_RELEASE',
  link_with: cuda_standin,
  kwargs: torch_settings,
)
