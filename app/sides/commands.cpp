#include "sides/commands.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "check/trace_readings.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/platform/clocks.hpp"
#include "support/platform/process.hpp"
#include "support/platform/temporary.hpp"
#include "support/text.hpp"

namespace chika::bench {
namespace {

Reading OwnTime(Metric metric, const ProcessResult& result) {
    if (metric == Metric::Wall) return {"wall time", CaseStatus::Ok, "", {result.wallNs}};
    if (metric == Metric::Cpu) return {"CPU time", CaseStatus::Ok, "", {result.cpuNs}};
    return {"frame p99", CaseStatus::Skipped, "the command wrote no trace or results to $CHIKA_OUT"};
}

// Reads the file that a command wrote to $CHIKA_OUT. If it is a trace, it is then moved to `keptTrace`.
void ReadOutFile(const std::string& path, const std::string& keptTrace, Side side, Comparison& comparison, Turn& turn) {
    try {
        std::optional<StoredRun> run = ReadTraceReadings(path, comparison);
        if (std::error_code notKept; run) std::filesystem::rename(PathOf(path), PathOf(keptTrace), notKept);
        if (!run) {
            if (comparison.frameBudgetNs > 0) throw InputError("--frame-budget needs a trace in $CHIKA_OUT");
            run = ReadStoredRun(ReadFile(path), "$CHIKA_OUT", comparison.metric);
            // Each case in a results file ran separately, so each adds its own time budget. The cases of a trace share
            // one.
            turn.budgets = run->readings.size();
        }
        if (run->interrupted) throw InputError("its results are of a run that was interrupted: let it finish");
        turn.readings = std::move(run->readings);
        // Keep only the warnings of this side's first run that has any. Later ones would repeat them with different
        // counts.
        const std::string prefix = side == Side::Baseline ? "baseline: " : "candidate: ";
        if (std::ranges::any_of(comparison.warnings, [&](auto& each) { return each.starts_with(prefix); })) return;
        for (const std::string& warning : run->warnings) comparison.Warn(prefix + warning);
    } catch (const InputError& error) {
        turn.unreadable = error.what();
    }
}

Turn RunCommand(const std::string& command, const std::string& out, const std::string& keptTrace, Side side,
                double timeoutNs, Comparison& comparison) {
    std::filesystem::remove_all(PathOf(out));
    const double start = NowNs();
    // The command runs many times, so its output is collected and shown only if it fails.
    const ProcessResult result = RunProcess(
        ShellArguments(command), {.timeoutNs = timeoutNs, .environment = {{"CHIKA_OUT", out}}, .collectsErrors = true});

    Turn turn;
    if (result.exitStatus != 0) {
        turn.failure = "it " + result.WhyItFailed();
    } else if (result.leftRunning) {
        throw InputError(fmt::format(
            "the command {} left processes running, so it was not timed to its end: {}", Quoted(command),
            command.find("&>") != std::string::npos ? "/bin/sh may read '&>' as '&', so write '>FILE 2>&1'"
                                                    : "end it with 'wait', or start a server in --prepare"));
    } else if (std::filesystem::exists(PathOf(out)) && std::filesystem::is_empty(PathOf(out))) {
        turn.unreadable = "it left $CHIKA_OUT empty: write results or a trace there, or do not create it";
    } else if (std::filesystem::exists(PathOf(out))) {
        ReadOutFile(out, keptTrace, side, comparison, turn);
    } else if (comparison.frameBudgetNs > 0) {
        turn.unreadable = "--frame-budget needs a trace in $CHIKA_OUT";
    } else {
        turn.readings = {OwnTime(comparison.metric, result)};
    }
    turn.elapsedNs = NowNs() - start;
    return turn;
}

}  // namespace

void CheckCommands(const BothSides<std::string>& commands, const CheckSettings& settings, Comparison& comparison) {
    // The extension makes the profiler write its compact format. A command may write any format here, because the
    // reader detects it from the content.
    const TemporaryFile out("out.chika");
    const TemporaryFile baselineTrace("baseline.json");
    const TemporaryFile candidateTrace("candidate.json");
    double spentNs = 0;
    const auto run = [&](Side side) {
        const std::string& command = side == Side::Baseline ? commands.baseline : commands.candidate;
        settings.progress(std::min(spentNs / settings.budgetNs, 1.0), command);
        Turn turn = RunPrepared(settings, side, [&] {
            return RunCommand(command, out.Path(), (side == Side::Baseline ? baselineTrace : candidateTrace).Path(),
                              side, settings.CommandTimeoutNs(), comparison);
        });
        spentNs += turn.CostNs();
        return turn;
    };
    comparison.findings = SamplePairs(run, {.threshold = comparison.threshold,
                                            .minChangeNs = comparison.minChangeNs,
                                            .budgetNs = settings.budgetNs,
                                            .seed = settings.seed,
                                            .name = "the command",
                                            .only = comparison.only});
    UseTraces({baselineTrace.Path(), candidateTrace.Path()}, "", settings, comparison, comparison.findings);
}

}  // namespace chika::bench
