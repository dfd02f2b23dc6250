# Only headers are needed, and they may come without a CMake package.
find_path(BOOST_MATH_INCLUDE_DIR boost/math/distributions/students_t.hpp REQUIRED)

chika_module(bench_check
    change.cpp comparison.cpp google_benchmark.cpp pairs.cpp reading.cpp slowdown.cpp stored.cpp steps_and_drift.cpp
    trace_readings.cpp trend.cpp)
target_link_libraries(bench_check PUBLIC bench_results chika::trace)
target_include_directories(bench_check SYSTEM PRIVATE ${BOOST_MATH_INCLUDE_DIR})
# If Boost promotes double to long double, one of its static initialisers throws under Valgrind.
target_compile_definitions(bench_check PRIVATE BOOST_MATH_PROMOTE_DOUBLE_POLICY=false)
