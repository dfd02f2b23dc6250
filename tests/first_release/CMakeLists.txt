# The libraries' tests, examples and manual of the release that `run` has unpacked in OLD, on the installed libraries.
cmake_minimum_required(VERSION 3.25)
project(FirstRelease CXX)
enable_testing()

find_package(ChikaJobs 1.0 REQUIRED COMPONENTS trace)
find_package(GTest REQUIRED)
find_package(ZLIB REQUIRED)
include(GoogleTest)
include(${OLD}/cmake/targets.cmake)
set(CHIKA_BUILD_TESTS ON)
set(CHIKA_UNITY ON)

file(GLOB sources ${OLD}/public_jobs_tests/*.cpp)
chika_test(jobs_tests SOURCES ${sources} LINK chika::jobs)

# Not names_test, which includes a private header.
file(GLOB sources ${OLD}/lib/profiler/tests/[pt]*_test.cpp)
chika_test(profiler_tests SOURCES ${sources} LINK chika::profiler ZLIB::ZLIB)
target_compile_definitions(profiler_tests PRIVATE CHIKA_HAS_ZLIB)

file(GLOB sources ${OLD}/lib/trace/tests/*_test.cpp)
chika_test(trace_tests SOURCES ${sources} LINK chika::jobs chika::trace ZLIB::ZLIB)
target_compile_definitions(trace_tests PRIVATE CHIKA_TRACE_SAMPLES="${OLD}/lib/trace/tests/samples")

add_subdirectory(${OLD}/tests/interface interface)
add_subdirectory(${OLD}/lib/examples examples)
set(PROJECT_SOURCE_DIR ${OLD})
include(${OLD}/cmake/snippets.cmake)
