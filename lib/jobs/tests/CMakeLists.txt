set(behaviours
    dependencies failures fence graph handles isolation main_thread parallel_for priorities schedule shutdown statistics
    task usage waiting waking)
if(NOT WIN32)
    list(APPEND behaviours threads)
endif()
list(TRANSFORM behaviours APPEND _test.cpp)
chika_test(jobs_tests SOURCES ${behaviours} worker_counts.cpp LINK chika::jobs)
target_include_directories(jobs_tests PRIVATE ../src)
if(CHIKA_SANITIZE OR CMAKE_CROSSCOMPILING)
    target_compile_definitions(jobs_tests PRIVATE CHIKA_SLOW_BUILD)
endif()

# The same file builds with 48 bytes, so the size is the only reason that it can fail.
foreach(size 48 49)
    add_library(jobs_capture_${size} OBJECT too_large.cpp)
    target_link_libraries(jobs_capture_${size} PRIVATE chika::jobs)
    target_compile_definitions(jobs_capture_${size} PRIVATE CHIKA_CAPTURE_SIZE=${size})
endforeach()
chika_configure(jobs_capture_48)
set_target_properties(jobs_capture_49 PROPERTIES EXCLUDE_FROM_ALL ON EXPORT_COMPILE_COMMANDS OFF)
add_test(NAME Callable.TooLargeDoesNotCompile
    COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target jobs_capture_49)
set_tests_properties(Callable.TooLargeDoesNotCompile PROPERTIES PASS_REGULAR_EXPRESSION "capture a pointer")

find_package(rapidcheck QUIET)
if(rapidcheck_FOUND)
    target_sources(jobs_tests PRIVATE random_program_test.cpp stress/make_program.cpp stress/run_program.cpp)
    target_link_libraries(jobs_tests PRIVATE rapidcheck)
else()
    message(STATUS "RapidCheck was not found, so the random programs are left out")
endif()

if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT CMAKE_CROSSCOMPILING)
    add_subdirectory(stress)
    if(NOT CHIKA_SANITIZE)
        add_subdirectory(model)
    endif()
endif()
