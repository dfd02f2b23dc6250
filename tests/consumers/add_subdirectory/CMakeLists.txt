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

foreach(library jobs live)
    add_executable(use_${library} ../use_${library}.cpp)
    target_link_libraries(use_${library} PRIVATE chika::${library})
    add_test(NAME use_${library} COMMAND use_${library})
endforeach()
