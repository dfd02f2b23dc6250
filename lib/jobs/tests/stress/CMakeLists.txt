# Built by scripts/soak. It has its own copy of the library, with delays in every atomic operation.
get_target_property(library_sources chika_jobs SOURCES)
add_executable(jobs_soak EXCLUDE_FROM_ALL soak.cpp make_program.cpp overload.cpp run_program.cpp ${library_sources})
chika_configure(jobs_soak)
set_source_files_properties(soak.cpp ${platform_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(jobs_soak PRIVATE . ../../include ../../src)
target_compile_definitions(jobs_soak PRIVATE CHIKA_SYNC_HEADER="delayed_atomic.hpp")
target_link_libraries(jobs_soak PRIVATE chika::profiler)
