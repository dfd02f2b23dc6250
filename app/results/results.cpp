#include "results/results.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "results/summary.hpp"
#include "support/text.hpp"

namespace chika::bench {

std::string Describe(const Machine& machine) {
    if (machine == Machine{}) return "an unknown machine";
    return fmt::format("{}, {}, {}", machine.cpu, Counted(machine.cpus, "CPU"), machine.os);
}

std::string Describe(const Build& build) {
    if (build == Build{}) return "an unknown build";
    return fmt::format("ChikaJobs {}, {}, {}{}", build.version, build.compiler, build.type,
                       build.optimized ? "" : ", not optimized");
}

void Series::AddProcess(const std::vector<double>& processSamples) {
    const uint32_t process = processes.empty() ? 0 : processes.back() + 1;
    samples.insert(samples.end(), processSamples.begin(), processSamples.end());
    processes.resize(samples.size(), process);
}

double Series::Median() const {
    return bench::Median(samples);
}

std::vector<double> Series::ProcessMedians() const {
    std::map<uint32_t, std::vector<double>> byProcess;
    for (size_t i = 0; i < samples.size(); ++i) byProcess[processes[i]].push_back(samples[i]);
    std::vector<double> medians;
    medians.reserve(byProcess.size());
    for (const auto& process : byProcess) medians.push_back(bench::Median(process.second));
    return medians;
}

void Series::KeepOnlyProcessMedians() {
    const std::vector<double> medians = ProcessMedians();
    *this = {};
    for (const double median : medians) AddProcess({std::round(median * 100) / 100});
}

Percentiles Percentiles::Of(const std::vector<double>& samples) {
    return {bench::Median(samples), Quantile(samples, 0.99), Quantile(samples, 1)};
}

std::optional<double> Case::Speedup() const {
    const double median = TimeNs().Median();
    if (!serialNs || median <= 0) return std::nullopt;
    return *serialNs / median;
}

std::optional<double> Case::Efficiency() const {
    const auto speedup = Speedup();
    if (!speedup || IsPaced()) return std::nullopt;
    return *speedup / threads;
}

std::optional<double> Case::OverheadPerTaskNs() const {
    if (!Efficiency() || work.tasks == 0) return std::nullopt;
    return (wallNs.Median() * threads - *serialNs) / static_cast<double>(work.tasks);
}

std::string Case::Label() const {
    return fmt::format("{}{}{} {} {}", scenario, parameters.empty() ? "" : " ", Describe(parameters), engine,
                       Counted(threads, "thread"));
}

std::string Case::Identity() const {
    Parameters sorted = parameters;
    std::ranges::sort(sorted, {}, &Parameter::name);
    return fmt::format("{} {} {} {}", scenario, Describe(sorted), engine, threads);
}

std::vector<std::string> WarningsOnConditions(const Results& results) {
    std::vector<std::string> warnings;
    if (!results.build.optimized) {
        warnings.emplace_back(
            "this is a debug build, so the scheduler is far slower than it will be: build in Release");
    }
    if (const GuardCounts& guard = results.guard; guard.MachineWasBusy()) {
        warnings.push_back(fmt::format(
            "a busy machine: {} of {} did not have two free cores; close other programs, or raise --attempts",
            guard.busyTurns, Counted(guard.turns, "turn")));
    }
    return warnings;
}

}  // namespace chika::bench
