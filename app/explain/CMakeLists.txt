chika_module(bench_explain difference.cpp explanation.cpp import_trace.cpp json.cpp text.cpp wrap.cpp)
target_link_libraries(bench_explain PUBLIC bench_report bench_scenario chika::trace)
