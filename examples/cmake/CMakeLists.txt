# Configure with -DCMAKE_PREFIX_PATH=where-spacesan-is, and run ctest. The second test fails.
cmake_minimum_required(VERSION 3.12)
project(buffers C)

find_package(spacesan 0.1 REQUIRED)

add_executable(buffers buffers.c)
target_link_libraries(buffers PRIVATE spacesan::spacesan)

enable_testing()
spacesan_add_test(NAME frees_once COMMAND buffers 1)
spacesan_add_test(NAME frees_twice COMMAND buffers 2 OPTIONS --junit=frees_twice.xml)
