chika_module(bench_measure
    child.cpp expectations.cpp machine.cpp micro_cases.cpp protocol.cpp repeat.cpp rounds.cpp
    scenario_cases.cpp scheduler_costs.cpp shard.cpp steady.cpp tracing.cpp)
target_link_libraries(bench_measure PUBLIC bench_engines chika::trace PRIVATE chika::jobs chika::profiler)
string(REPLACE "," "+" sanitizers "${CHIKA_SANITIZE}")  # a comma would end the argument below
target_compile_definitions(bench_measure PRIVATE
    CHIKA_BENCH_VERSION="${PROJECT_VERSION}"
    CHIKA_BENCH_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}"
    CHIKA_BENCH_BUILD_TYPE="$<CONFIG>"
    CHIKA_BENCH_SANITIZED=$<BOOL:${sanitizers}>)
