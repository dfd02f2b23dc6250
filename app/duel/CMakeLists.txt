chika_module(bench_duel command_duel.cpp scenario_duel.cpp)
target_link_libraries(bench_duel PUBLIC bench_check bench_measure)
