chika_module(bench_engines chika.cpp chika_setup.cpp outside_threads.cpp registry.cpp serial.cpp)
target_link_libraries(bench_engines PUBLIC bench_work Threads::Threads PRIVATE chika::jobs)
