#include "check/stored.hpp"
#include "cli/inputs.hpp"
#include "cli/judging.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace chika::bench {
namespace {

struct CompareOptions {
    std::string old, recent;
    std::vector<std::string> baseline, candidate;
    JudgingOptions judging;
};

StoredRun ReadSide(const std::vector<std::string>& files, Metric metric) {
    std::vector<StoredRun> runs;
    for (size_t i = 0; i < files.size(); ++i) {
        runs.push_back(ReadStoredRun(ReadDocument(files[i], "a results file"), files[i], metric));
        // A file that is given twice would make the measurements look free of noise.
        for (size_t earlier = 0; earlier < i; ++earlier) {
            if (std::error_code error; !std::filesystem::equivalent(PathOf(files[earlier]), PathOf(files[i]), error))
                continue;
            throw InputError(Quoted(files[i]) + " is given twice for one side");
        }
    }
    return JoinRuns(std::move(runs));
}

std::string NameOfSide(const std::vector<std::string>& files) {
    return files.size() == 1 ? files.front() : files.front() + " and " + Counted(files.size() - 1, "more file");
}

ExitStatus Compare(CompareOptions options) {
    if (!options.old.empty()) options.baseline = {options.old};
    if (!options.recent.empty()) options.candidate = {options.recent};
    if (options.baseline.empty() || options.candidate.empty()) {
        throw InputError("compare needs OLD and NEW, or --baseline FILE... and --candidate FILE...");
    }
    Comparison comparison = options.judging.Begin();
    comparison.baseline = NameOfSide(options.baseline);
    comparison.candidate = NameOfSide(options.candidate);
    const StoredRun baseline = ReadSide(options.baseline, comparison.metric);
    const StoredRun candidate = ReadSide(options.candidate, comparison.metric);
    std::vector<std::string> inputs = options.baseline;
    inputs.insert(inputs.end(), options.candidate.begin(), options.candidate.end());
    const Outputs outputs = options.judging.CheckOutputs(inputs);
    CompareStored(baseline, candidate, comparison);
    return options.judging.Conclude(comparison, outputs);
}

}  // namespace

Command AddCompare(CLI::App& program) {
    const auto options = std::make_shared<CompareOptions>();
    CLI::App& parser = *program.add_subcommand("compare", "Compare stored results; `check` is more reliable");
    CLI::Option* old = parser.add_option("OLD", options->old, "Results from `run --out`, or Google Benchmark's JSON");
    old->type_name("");
    parser.add_option("NEW", options->recent, "Later results, from `run --calibration OLD`")->type_name("");
    parser.add_option("--baseline", options->baseline, "In place of OLD: several files, each of them one sample")
        ->type_name("FILE")
        ->excludes(old);
    parser.add_option("--candidate", options->candidate, "The same in place of NEW")->type_name("FILE")->excludes(old);
    options->judging.AddTo(parser);
    parser.footer(
        "Examples:\n"
        "  chikajobs-bench compare old.json new.json\n"
        "  chikajobs-bench compare --baseline old/*.json --candidate new/*.json");
    return {&parser, [options] { return Compare(*options); }};
}

}  // namespace chika::bench
