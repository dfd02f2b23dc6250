find_package(CLI11 REQUIRED)

chika_module(bench_cli console.cpp inputs.cpp outputs.cpp part_options.cpp)
target_link_libraries(bench_cli PUBLIC bench_measure PRIVATE chika::trace)

# The program finds the shipped scenarios relative to itself, so an installed tree can be moved.
set(scenario_folder ${CMAKE_INSTALL_DATADIR}/chikajobs/scenarios)
file(RELATIVE_PATH installed_scenarios ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/chikajobs/scenarios)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/scenarios ${PROJECT_BINARY_DIR}/scenarios SYMBOLIC)
target_compile_definitions(bench_cli PRIVATE CHIKA_INSTALLED_SCENARIOS="${installed_scenarios}")

chika_program(chikajobs-bench
    analyze.cpp capture.cpp check.cpp compare.cpp gbench.cpp import.cpp judging.cpp list.cpp main.cpp measure.cpp
    measuring.cpp micro.cpp report.cpp run.cpp validate.cpp)
target_link_libraries(chikajobs-bench PRIVATE bench_cli bench_sides bench_explain bench_gbench bench_report chika::live CLI11::CLI11)

if(CHIKA_INSTALL)
    file(RELATIVE_PATH installed_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
    set_target_properties(chikajobs-bench PROPERTIES INSTALL_RPATH "$ORIGIN/${installed_libraries}")
    install(TARGETS chikajobs-bench)
    install(DIRECTORY ${PROJECT_SOURCE_DIR}/scenarios/ DESTINATION ${scenario_folder})
endif()
