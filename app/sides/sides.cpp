#include "sides/sides.hpp"

#include <fmt/format.h>

#include "check/slowdown.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/platform/process.hpp"

namespace chika::bench {

double CheckSettings::CommandTimeoutNs() const {
    constexpr double kTimeoutInBudgets = 10;
    return timeoutNs.value_or(std::max(kTimeoutInBudgets * budgetNs, kLeastTimeoutNs));
}

void UseTraces(const BothSides<std::string>& traces, const std::string& prefix, const CheckSettings& settings,
               Comparison& comparison, std::span<Finding> findings) {
    namespace fs = std::filesystem;
    if (!fs::exists(PathOf(traces.baseline)) || !fs::exists(PathOf(traces.candidate))) {
        if (!settings.tracesFolder.empty()) comparison.Warn("--traces: a case has no trace of each side to keep");
        return;
    }
    // An error here is only a warning, because the verdicts do not depend on these traces.
    try {
        ExplainSlowdown(traces.baseline, traces.candidate, comparison, findings);
        if (settings.tracesFolder.empty()) return;
        for (const std::string& path : {traces.baseline, traces.candidate}) {
            fs::path kept = PathOf(settings.tracesFolder) / PathOf(prefix).concat(PathOf(path).filename().native());
            if (trace::Recording(PathOf(path)).Capture() != nullptr) kept.replace_extension(".chika");
            fs::copy_file(PathOf(path), kept, fs::copy_options::overwrite_existing);
        }
    } catch (const std::runtime_error& error) {
        comparison.Warn(std::string("the traces could not be used: ") + error.what());
    }
}

Turn RunPrepared(const CheckSettings& settings, Side side, const std::function<Turn()>& run) {
    const std::string sideName = side == Side::Baseline ? "baseline" : "candidate";
    const auto runUntimed = [&](const std::string& command, bool runsAfterInterrupt) {
        if (command.empty()) return ProcessResult{"", 0, ""};
        return RunProcess(ShellArguments(command), {.timeoutNs = settings.CommandTimeoutNs(),
                                                    .environment = {{"CHIKA_SIDE", sideName}},
                                                    .collectsErrors = true,
                                                    .mayLeaveRunning = true,
                                                    .runsAfterInterrupt = runsAfterInterrupt});
    };
    const auto timeOf = [&](std::string_view option, const ProcessResult& result) {
        if (result.exitStatus == 0) return result.wallNs;
        throw InputError(fmt::format("{} for the {} {}", option, sideName, result.WhyItFailed()));
    };

    Turn turn;
    try {
        const double prepareNs = timeOf("--prepare", runUntimed(settings.prepare, false));
        turn = run();
        turn.elapsedNs += prepareNs;
    } catch (...) {
        runUntimed(settings.cleanup, true);
        throw;
    }
    const ProcessResult cleanup = runUntimed(settings.cleanup, true);
    // If the run failed, a failure of the cleanup is ignored. There may have been nothing to clean up, and the run's
    // own error is more useful.
    if (turn.failure.empty()) turn.elapsedNs += timeOf("--cleanup", cleanup);
    return turn;
}

}  // namespace chika::bench
