#include "duel/command_duel.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/resource.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include "check/pairs.hpp"
#include "check/trace_readings.hpp"
#include "measure/cpu_clock.hpp"
#include "measure/process.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace chika::bench {
namespace {

constexpr const char* kOutVariable = "CHIKA_OUT";
constexpr double kTimeoutInBudgets = 10;

// The file that commands write to, in a folder of our own.
class OutFile {
public:
    OutFile() : m_folder(std::filesystem::absolute(std::filesystem::temp_directory_path() / "chikajobs-XXXXXX")) {
        if (mkdtemp(m_folder.data()) == nullptr) throw std::system_error(errno, std::generic_category(), m_folder);
        setenv(kOutVariable, Path().c_str(), 1);
    }
    OutFile(const OutFile&) = delete;
    OutFile& operator=(const OutFile&) = delete;

    ~OutFile() {
        unsetenv(kOutVariable);
        std::error_code ignored;
        std::filesystem::remove_all(m_folder, ignored);
    }

    std::string Path() const { return m_folder + "/out.json"; }
    void Clear() const { std::filesystem::remove_all(Path()); }
    bool IsWritten() const { return std::filesystem::exists(Path()) && !std::filesystem::is_empty(Path()); }

private:
    std::string m_folder;
};

double CpuOfChildrenNs() {
    rusage usage{};
    getrusage(RUSAGE_CHILDREN, &usage);
    const auto nanoseconds = [](timeval time) { return 1e9 * time.tv_sec + 1e3 * time.tv_usec; };
    return nanoseconds(usage.ru_utime) + nanoseconds(usage.ru_stime);
}

std::string WhyItFailed(const ProcessResult& result) {
    constexpr size_t kMostShown = 300;
    std::string_view said = Trim(result.output);
    said.remove_prefix(said.size() - std::min(said.size(), kMostShown));
    if (said.empty()) return "it " + result.ending;
    return fmt::format("it {}, and its last words were: {}", result.ending, fmt::join(Split(said, '\n'), " / "));
}

Reading OwnTime(Metric metric, double wallNs, double cpuNs) {
    if (metric == Metric::Wall) return {"wall time", CaseStatus::Ok, "", {wallNs}};
    if (metric == Metric::Cpu) return {"CPU time", CaseStatus::Ok, "", {cpuNs}};
    return {"frame p99", CaseStatus::Skipped, "the command wrote no trace or results to $CHIKA_OUT"};
}

void ReadOutFile(const std::string& path, Metric metric, Turn& turn) {
    try {
        if (auto traced = ReadTraceReadings(path, metric)) {
            turn.readings = std::move(*traced);
        } else {
            // Unlike those of a trace, these cases ran one after another, and each has a budget.
            turn.readings = ReadReadings(ReadFile(path), "$CHIKA_OUT", metric);
            turn.budgets = turn.readings.size();
        }
    } catch (const InputError& error) {
        turn.failure = error.what();
    }
}

Turn RunCommand(const std::string& command, const OutFile& out, Metric metric, double timeoutNs) {
    out.Clear();
    const double cpuBefore = CpuOfChildrenNs();
    const double start = NowNs();
    // What it says is shown only if it fails, since it runs many times.
    const ProcessResult result = RunProcess({"/bin/sh", "-c", "exec 2>&1; " + command}, "", timeoutNs);
    const double wallNs = NowNs() - start;

    Turn turn;
    if (result.exitStatus != 0) {
        turn.failure = WhyItFailed(result);
    } else if (out.IsWritten()) {
        ReadOutFile(out.Path(), metric, turn);
    } else {
        turn.readings = {OwnTime(metric, wallNs, CpuOfChildrenNs() - cpuBefore)};
    }
    turn.elapsedNs = NowNs() - start;
    return turn;
}

}  // namespace

void RunDuel(const BothSides<std::string>& commands, const DuelSettings& settings, Comparison& comparison) {
    const OutFile out;
    const double timeoutNs =
        settings.timeoutNs.value_or(std::max(kTimeoutInBudgets * settings.budgetNs, kLeastTimeoutNs));
    double spentNs = 0;
    const auto run = [&](Side side) {
        const std::string& command = side == Side::Baseline ? commands.baseline : commands.candidate;
        settings.progress(std::min(spentNs / settings.budgetNs, 1.0), command);
        Turn turn = RunCommand(command, out, comparison.metric, timeoutNs);
        spentNs += turn.CostNs();
        return turn;
    };
    comparison.findings = SamplePairs(run, {comparison.threshold, settings.budgetNs, 1, settings.seed, "the command"});
}

}  // namespace chika::bench
