#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/inputs.hpp"
#include "cli/measuring.hpp"
#include "cli/outputs.hpp"
#include "engines/registry.hpp"
#include "measure/child.hpp"
#include "measure/expectations.hpp"
#include "measure/scenario_cases.hpp"
#include "measure/scheduler_costs.hpp"
#include "measure/shard.hpp"
#include "measure/tracing.hpp"
#include "report/table.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/platform/interrupt.hpp"
#include "support/text.hpp"

namespace chika::bench {
namespace {

struct RunOptions {
    std::vector<std::string> scenarios, threads, engines, settings, predict;
    std::optional<std::string> repetitions, shard;
    std::string trace;
    bool details = false;
    MeasuringOptions measuring;
};

// A case, as it is known before it has been timed.
struct PlannedCase {
    const Point* point;
    std::string engine;
    uint32_t threads;
    std::string tracePath{};

    // Null unless it was timed.
    Case* FindIn(Results& results) const {
        const auto found = std::ranges::find_if(results.cases, [&](const Case& measured) {
            return measured.engine == engine && measured.threads == threads && measured.scenario == point->name &&
                   measured.parameters == point->parameters;
        });
        return found != results.cases.end() && found->status == CaseStatus::Ok ? &*found : nullptr;
    }
};

ScenarioSettings ScenarioSettingsFor(const RunOptions& options, const Machine& machine) {
    ScenarioSettings settings;
    settings.engines = ParseEngines(options.engines);
    if (settings.engines.empty()) settings.engines.emplace_back(kChikaEngine);
    settings.threads = ParseThreads(options.threads);
    settings.defaultThreads = std::max(machine.cpus, 2U);  // the scheduler's default workers, plus the main thread
    if (options.repetitions) {
        settings.effort.repetitions = ParseCount("--repetitions", *options.repetitions, kMaxRepetitions);
    }
    return settings;
}

std::vector<PlannedCase> PlanCases(std::span<const Point> points, std::span<const std::string> engines,
                                   const ScenarioSettings& settings) {
    std::vector<PlannedCase> cases;
    for (const Point& point : points) {
        for (const std::string& engine : engines) {
            for (const uint32_t threads : ThreadCounts(point, engine, settings))
                cases.push_back({&point, engine, threads});
        }
    }
    return cases;
}

std::vector<PlannedCase> PlanTraces(const std::string& path, std::span<const Point> points,
                                    const ScenarioSettings& settings) {
    if (path.empty()) return {};
    std::vector<PlannedCase> traces = PlanCases(points, settings.engines, settings);
    if (path == kStandardOutput && traces.size() > 1) {
        throw InputError(
            fmt::format("each of the {} cases gets its own trace, so --trace needs a file name", traces.size()));
    }
    for (size_t i = 0; i < traces.size(); ++i) traces[i].tracePath = NumberedPath(path, i + 1, traces.size());
    return traces;
}

std::vector<uint32_t> ParsePredict(std::span<const std::string> options, const ScenarioSettings& settings) {
    std::set<uint32_t> counts;
    for (const std::string& option : options) {
        for (const auto word : Split(option, ','))
            counts.insert(ParseCount("--predict", word, trace::kMaximumPredictedThreads));
    }
    if (!counts.empty() && std::ranges::count(settings.engines, kChikaEngine) == 0) {
        throw InputError("--predict simulates the engine chika: add it to --engine");
    }
    return {counts.begin(), counts.end()};
}

// Calls record(planned, request, timed) for each of those cases that was timed. Returns false if one fails
// verification.
template <class Record>
bool RecordEach(std::span<const PlannedCase> cases, Results& results, const Record& record) {
    bool passed = true;
    for (const PlannedCase& planned : cases) {
        Case* const timed = planned.FindIn(results);
        if (timed == nullptr || WasInterrupted()) continue;
        try {
            record(planned, planned.point->RequestFor(planned.engine, planned.threads, results.calibration), *timed);
        } catch (const VerificationError& error) {
            SayError(fmt::format("{}: verification failed while tracing: {}", timed->Label(), error.what()));
            passed = false;
        }
    }
    return passed;
}

bool AddSimulatedTimes(std::span<const Point> points, const ScenarioSettings& settings,
                       std::span<const uint32_t> threadCounts, Results& results) {
    if (threadCounts.empty() || WasInterrupted()) return true;
    const trace::SchedulerCosts costs = MeasureSchedulerCosts().value_or(trace::SchedulerCosts{});
    const std::string ours(kChikaEngine);
    const auto simulate = [&](const PlannedCase& /*planned*/, const Request& request, Case& timed) {
        try {
            timed.simulated = Simulate(request, threadCounts, costs);
        } catch (const InputError& error) {
            SayWarning(fmt::format("{} is not simulated: {}", timed.Label(), error.what()));
        }
    };
    return RecordEach(PlanCases(points, {&ours, 1}, settings), results, simulate);
}

void WriteTraceOf(const PlannedCase& planned, const Request& request, const Case& timed) {
    const uint64_t dropped = RecordTrace(request, planned.tracePath);
    Say(fmt::format("wrote {}: the trace of {}", planned.tracePath, timed.Label()));
    if (dropped > 0) SayWarning(Counted(dropped, "event") + " did not fit in that trace: record fewer tasks");
}

ExitStatus Run(const RunOptions& options) {
    Results results = options.measuring.Begin();
    ScenarioSettings settings = ScenarioSettingsFor(options, results.machine);
    // --repetitions asks for an exact amount of work, so the default is then one round with no retries.
    const RoundSettings usual = options.repetitions ? RoundSettings{.rounds = 1, .attempts = 1} : RoundSettings{};
    const RoundSettings rounds = options.measuring.Rounds(usual);
    const std::vector<std::string> files = FindScenarios(options.scenarios);
    if (options.shard) results.shard = ParseShard(*options.shard);
    const auto [points, splitsRivals] = TakeShard(LoadPoints(files, ParseSettings(options.settings)), results.shard);
    if (splitsRivals)
        SayWarning(
            "there are so many shards that values which are compared run in different ones: use identical "
            "machines and one --calibration");
    if (points.empty()) SayWarning("there are more shards than points in the sweep, and this one has none");
    CheckCaseCount(1.0 * points.size() * settings.engines.size() * std::max<size_t>(settings.threads.size(), 1));
    const std::vector<uint32_t> predictedThreads = ParsePredict(options.predict, settings);
    const std::vector<PlannedCase> traces = PlanTraces(options.trace, points, settings);
    std::vector<std::string> paths{options.measuring.out};
    for (const PlannedCase& trace : traces) paths.push_back(trace.tracePath);
    std::vector<std::string> inputs = files;
    inputs.push_back(options.measuring.calibration);
    const Outputs outputs(paths, inputs);

    CatchInterrupts();
    results.calibration = settings.calibration = CalibrationFrom(options.measuring.calibration);
    MeasureWithProgress(ScenarioCases(points, settings, AskSelf), rounds, results);
    const size_t unmet = JudgeExpectations(points, results.cases);

    bool passed = AddSimulatedTimes(points, settings, predictedThreads, results);
    options.measuring.Save(results);
    passed &= RecordEach(traces, results, WriteTraceOf);

    const std::string tables =
        RenderTable(results, options.details ? Detail::Full : Detail::Brief, Colour{outputs.TakesColour()});
    passed &= PrintResults(results, outputs, tables) == 0 && unmet == 0;
    if (unmet > 0) SayError(Counted(unmet, "expectation") + " not met");
    if (WasInterrupted()) {
        Say(fmt::format("interrupted: kept {}", Counted(results.cases.size(), "case")));
        return ExitStatus::Interrupted;
    }
    return passed ? ExitStatus::Success : ExitStatus::Failure;
}

}  // namespace

Command AddRun(CLI::App& program) {
    const auto options = std::make_shared<RunOptions>();
    CLI::App& parser = *program.add_subcommand("run", "Time scenarios and print a table");
    AddScenarios(parser, options->scenarios)->required();
    AddRepeatable(parser, "--threads", options->threads, "N,...", "Threads that run tasks, the main one included");
    AddRepeatable(parser, "--engine", options->engines, "NAME,...", "Schedulers to run on, or all (default: chika)");
    AddRepeatable(parser, "--set", options->settings, "KEY=VALUE,...", "Replace a parameter, or sweep it");
    parser.add_option("--repetitions", options->repetitions, "Samples from each process")->type_name("N");
    parser.add_option("--shard", options->shard, "Run part I of N; `report` merges the parts")->type_name("I/N");
    options->measuring.AddTo(parser);
    parser.add_option("--trace", options->trace, "Write a timeline of each case; .gz compresses")->type_name("FILE");
    AddRepeatable(parser, "--predict", options->predict, "N,...", "Add the simulated time on that many threads");
    parser.add_flag("--details", options->details, "Print a row for each case, with waits and the scheduler's counts");
    parser.footer("Example:\n  chikajobs-bench run grain-sweep --threads 1,2 --engine all --out results.json");
    return {&parser, [options] { return Run(*options); }};
}

}  // namespace chika::bench
