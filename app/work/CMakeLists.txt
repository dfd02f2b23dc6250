chika_module(bench_work calibration.cpp costs.cpp expected.cpp kernels.cpp plan.cpp queue_waits.cpp workload.cpp)
target_link_libraries(bench_work PUBLIC bench_scenario bench_results PRIVATE chika::profiler)
# An iteration must cost the same in every build that shares a calibration, and fused multiply-adds would make the
# random costs depend on the processor.
if(MSVC)
    target_compile_definitions(bench_work PRIVATE "WORK_NOINLINE=__declspec(noinline)")
else()
    target_compile_definitions(bench_work PRIVATE "WORK_NOINLINE=__attribute__((noinline))")
    target_compile_options(bench_work PRIVATE -O2 -ffp-contract=off)
endif()
