find_package(Boost REQUIRED)

chika_module(bench_check
    change.cpp comparison.cpp google_benchmark.cpp pairs.cpp reading.cpp stored.cpp trace_readings.cpp)
target_link_libraries(bench_check PUBLIC bench_results PRIVATE Boost::headers chika::trace)
