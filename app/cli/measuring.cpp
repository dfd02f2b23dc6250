#include "cli/measuring.hpp"

#include <algorithm>

#include "cli/console.hpp"
#include "cli/inputs.hpp"
#include "engines/registry.hpp"
#include "measure/machine.hpp"
#include "measure/steady.hpp"
#include "report/findings.hpp"
#include "report/views.hpp"
#include "results/results_json.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace chika::bench {

void MeasuringOptions::AddTo(CLI::App& parser) {
    parser.add_option("--processes", processes, "Processes for each case, one in each round")->type_name("N");
    parser.add_option("--within", within, "Measure until each ratio between engines is known to within N%")
        ->type_name("N%");
    parser.add_option("--attempts", attempts, "Tries for each round if the machine is busy (default: 3)")
        ->type_name("N");
    parser.add_option("--calibration", calibration, "Do the same work as these results did")->type_name("FILE");
    parser.add_option("--label", label, "What to call this run in a trend")->type_name("TEXT");
    parser.add_option("--out", out, "Write the results as JSON; - is stdout")->type_name("FILE");
}

Results MeasuringOptions::Begin() const {
    Results results;
    results.origin = ThisRun(label);
    results.machine = ThisMachine();
    results.build = ThisBuild();
    return results;
}

RoundSettings MeasuringOptions::Rounds(RoundSettings usual) const {
    constexpr uint32_t kMaxProcesses = 1000;
    constexpr uint32_t kMaxAttempts = 100;
    // With fewer rounds, measuring could stop on an interval that is narrow only by chance.
    constexpr uint32_t kFewestRoundsWithin = 15;
    constexpr uint32_t kMostRoundsWithin = 200;
    if (within) {
        usual.rounds = kMostRoundsWithin;
        usual.hasEnough = [margin = ParsePercentage("--within", *within)](std::span<const Case> cases) {
            const auto hasFewest = [](const Case& each) {
                return each.wallNs.ProcessMedians().size() >= kFewestRoundsWithin;
            };
            return std::ranges::any_of(cases, hasFewest) && RatiosAreWithin(cases, margin);
        };
    }
    if (processes) usual.rounds = ParseCount("--processes", *processes, kMaxProcesses);
    if (attempts) usual.attempts = ParseCount("--attempts", *attempts, kMaxAttempts);
    return usual;
}

void MeasuringOptions::Save(const Results& results) const {
    // If the run was interrupted before it had any cases, leave an existing output file as it is.
    if (!out.empty() && !(results.interrupted && results.cases.empty())) WriteFile(out, WriteResults(results));
}

size_t PrintResults(const Results& results, const Outputs& outputs, std::string_view tables) {
    for (const std::string& warning : Warnings(results)) SayWarning(warning);
    outputs.Print(tables);
    const size_t failures = std::ranges::count(results.cases, CaseStatus::Failed, &Case::status);
    if (failures > 0) SayError(Counted(failures, "case") + " failed");
    return failures;
}

void MeasureWithProgress(std::vector<GroupSweep> sweeps, RoundSettings settings, Results& results) {
    const ProgressBar bar;
    settings.progress = [&](double done, const Case& next) { bar.Show(done, next.Label()); };
    if (results.machine.cpus > 1) settings.machineIsFree = [&] { return HasTwoFreeCores(results.calibration); };
    MeasureInRounds(std::move(sweeps), settings, results);
    for (const EngineKind& engine : Engines()) {
        const bool ran = std::ranges::count(results.cases, engine.name, &Case::engine) > 0;
        if (ran && !engine.library.empty()) results.libraries.push_back(engine.library);
    }
}

}  // namespace chika::bench
