cmake_minimum_required(VERSION 3.25)
project(Consumer CXX)
enable_testing()

# Windows looks for a DLL beside the program.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# As on a machine that has a compiler and no package at all.
set(CMAKE_FIND_ROOT_PATH ${PROJECT_BINARY_DIR}/nothing)
foreach(kind INCLUDE LIBRARY PACKAGE)
    set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()

# Engines often hide their symbols, which must not hide ours.
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
add_subdirectory(../../.. chikajobs)
unset(CMAKE_CXX_VISIBILITY_PRESET)

add_executable(use_jobs ../use_jobs.cpp)
target_link_libraries(use_jobs PRIVATE chika::jobs)
add_test(NAME use_jobs COMMAND use_jobs)
