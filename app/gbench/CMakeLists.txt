find_package(benchmark REQUIRED)

chika_module(bench_gbench microbenchmarks.cpp scenarios.cpp session.cpp)
target_link_libraries(bench_gbench PUBLIC bench_measure PRIVATE benchmark::benchmark chika::profiler)
