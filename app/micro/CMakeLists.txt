chika_module(bench_micro shapes.cpp)
target_link_libraries(bench_micro PUBLIC bench_work)
