#include "check/stored.hpp"
#include "cli/judging.hpp"
#include "support/files.hpp"

namespace chika::bench {
namespace {

struct CompareOptions {
    std::string baseline, candidate;
    JudgingOptions judging;
};

ExitStatus Compare(const CompareOptions& options) {
    Comparison comparison = options.judging.Begin();
    comparison.baseline = options.baseline;
    comparison.candidate = options.candidate;
    const StoredRun baseline = ReadStoredRun(ReadFile(options.baseline), options.baseline, comparison.metric);
    const StoredRun candidate = ReadStoredRun(ReadFile(options.candidate), options.candidate, comparison.metric);
    const Outputs outputs = options.judging.CheckOutputs(std::vector{options.baseline, options.candidate});
    CompareStored(baseline, candidate, comparison);
    return options.judging.Conclude(comparison, outputs);
}

}  // namespace

Command AddCompare(CLI::App& program) {
    const auto options = std::make_shared<CompareOptions>();
    CLI::App& parser = *program.add_subcommand("compare", "Judge two stored results; `check` is surer");
    parser.add_option("OLD", options->baseline, "Results from `run --out`, or Google Benchmark's JSON")
        ->required()
        ->type_name("");
    parser.add_option("NEW", options->candidate, "The same, with --calibration OLD")->required()->type_name("");
    options->judging.AddTo(parser);
    parser.footer(
        "Example:\n"
        "  chikajobs-bench run fork-join --processes 10 --out old.json\n"
        "  chikajobs-bench run fork-join --processes 10 --calibration old.json --out new.json\n"
        "  chikajobs-bench compare old.json new.json");
    return {&parser, [options] { return Compare(*options); }};
}

}  // namespace chika::bench
