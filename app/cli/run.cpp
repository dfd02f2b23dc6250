#include <fmt/format.h>

#include <algorithm>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/inputs.hpp"
#include "cli/measuring.hpp"
#include "cli/outputs.hpp"
#include "engines/registry.hpp"
#include "measure/child.hpp"
#include "measure/expectations.hpp"
#include "measure/scenario_cases.hpp"
#include "measure/shard.hpp"
#include "measure/tracing.hpp"
#include "report/table.hpp"
#include "report/views.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/platform/interrupt.hpp"
#include "support/text.hpp"

namespace chika::bench {
namespace {

struct RunOptions {
    std::vector<std::string> scenarios, threads, engines, settings;
    std::optional<std::string> repetitions, shard;
    std::string trace;
    MeasuringOptions measuring;
};

struct PlannedTrace {
    const Point* point;
    uint32_t threads;
    std::string path;
};

ScenarioSettings ScenarioSettingsFor(const RunOptions& options, const Machine& machine) {
    ScenarioSettings settings;
    settings.engines = ParseEngines(options.engines);
    if (settings.engines.empty()) settings.engines.emplace_back(kChikaEngine);
    settings.threads = ParseThreads(options.threads);
    settings.defaultThreads = std::max(machine.cpus, 2U);  // the scheduler's own choice, and the main thread
    if (options.repetitions) {
        settings.effort.repetitions = ParseCount("--repetitions", *options.repetitions, kMaxRepetitions);
    }
    return settings;
}

std::vector<PlannedTrace> PlanTraces(const std::string& path, std::span<const Point> points,
                                     const ScenarioSettings& settings) {
    std::vector<PlannedTrace> traces;
    if (path.empty()) return traces;
    if (std::ranges::count(settings.engines, kChikaEngine) == 0) {
        throw InputError("only the engine chika records traces: add it to --engine");
    }
    for (const Point& point : points) {
        for (const uint32_t threads : ThreadCounts(point, settings)) traces.push_back({&point, threads, {}});
    }
    if (path == kStandardOutput && traces.size() > 1) {
        throw InputError(fmt::format("{} cases need as many traces, so --trace needs a file name", traces.size()));
    }
    for (size_t i = 0; i < traces.size(); ++i) traces[i].path = NumberedPath(path, i + 1, traces.size());
    return traces;
}

// False if the traced run fails verification.
bool WritePlannedTrace(const PlannedTrace& trace, const Results& results) {
    const Point& point = *trace.point;
    const auto timed = std::ranges::find_if(results.cases, [&](const Case& measured) {
        return measured.scenario == point.name && measured.parameters == point.parameters &&
               measured.engine == kChikaEngine && measured.threads == trace.threads;
    });
    if (timed == results.cases.end() || timed->status != CaseStatus::Ok) return true;
    try {
        const Request request = point.RequestFor(kChikaEngine, trace.threads, results.calibration);
        const uint64_t dropped = RecordTrace(request, trace.path);
        Say(fmt::format("wrote {}: the trace of {}", trace.path, timed->Label()));
        if (dropped > 0) SayWarning(Counted(dropped, "event") + " did not fit in that trace: record fewer tasks");
        return true;
    } catch (const VerificationError& error) {
        SayError(fmt::format("{}: verification failed while tracing: {}", timed->Label(), error.what()));
        return false;
    }
}

ExitStatus Run(const RunOptions& options) {
    Results results = options.measuring.Begin();
    ScenarioSettings settings = ScenarioSettingsFor(options, results.machine);
    // With --repetitions the user asks for just so much work.
    const RoundSettings usual = options.repetitions ? RoundSettings{.rounds = 1, .attempts = 1} : RoundSettings{};
    const RoundSettings rounds = options.measuring.Rounds(usual);
    const std::vector<std::string> files = FindScenarios(options.scenarios);
    if (options.shard) results.shard = ParseShard(*options.shard);
    const auto [points, splitsRivals] = TakeShard(LoadPoints(files, ParseSettings(options.settings)), results.shard);
    if (splitsRivals)
        SayWarning(
            "to fill so many shards, values that are ranked against each other run in different ones: use identical "
            "machines and one --calibration");
    if (points.empty()) SayWarning("there are more shards than points in the sweep, and this one has none");
    CheckCaseCount(1.0 * points.size() * settings.engines.size() * std::max<size_t>(settings.threads.size(), 1));
    const std::vector<PlannedTrace> traces = PlanTraces(options.trace, points, settings);
    std::vector<std::string> paths{options.measuring.out};
    for (const PlannedTrace& trace : traces) paths.push_back(trace.path);
    std::vector<std::string> inputs = files;
    inputs.push_back(options.measuring.calibration);
    const Outputs outputs(paths, inputs);

    CatchInterrupts();
    results.calibration = settings.calibration = CalibrationFrom(options.measuring.calibration);
    MeasureWithProgress(ScenarioCases(points, settings, AskSelf), rounds, results);
    const size_t unmet = JudgeExpectations(points, results.cases);

    std::string tables = RenderTable(results);
    if (HasRivals(results)) tables += '\n' + RenderTable(Tabulate(results, View::Summary));
    const size_t failures = options.measuring.Conclude(results, outputs, tables);
    if (unmet > 0) SayError(Counted(unmet, "expectation") + " not met");
    bool passed = failures == 0 && unmet == 0;
    for (const PlannedTrace& trace : traces) {
        if (!WasInterrupted()) passed &= WritePlannedTrace(trace, results);
    }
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
    parser.footer("Example:\n  chikajobs-bench run grain-sweep --threads 1,2 --engine all --out results.json");
    return {&parser, [options] { return Run(*options); }};
}

}  // namespace chika::bench
