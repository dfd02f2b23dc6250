chika_module(bench_report
    break_even.cpp conclusion.cpp csv.cpp escape.cpp findings.cpp markdown.cpp table.cpp text_table.cpp trends.cpp
    verdicts.cpp views.cpp html/axis.cpp html/charts.cpp html/drawing.cpp html/page.cpp)
target_link_libraries(bench_report PUBLIC bench_check bench_results)
