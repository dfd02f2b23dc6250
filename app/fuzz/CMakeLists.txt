# The "fuzz" preset instruments every target; scripts/fuzz builds and runs these.
function(chika_fuzzer reader)
    chika_program(fuzz_${reader} ${reader}.cpp)
    target_link_libraries(fuzz_${reader} PRIVATE ${ARGN})
    target_link_options(fuzz_${reader} PRIVATE -fsanitize=fuzzer)
endfunction()

chika_fuzzer(results bench_report)
chika_fuzzer(scenario bench_work)
chika_fuzzer(trace bench_explain)
chika_fuzzer(workflow bench_scenario)
