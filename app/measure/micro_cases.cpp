#include "measure/micro_cases.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "support/error.hpp"
#include "support/json.hpp"
#include "support/platform/process.hpp"
#include "support/text.hpp"

namespace chika::bench {
namespace {

constexpr std::string_view kThreadsPrefix = "threads:";

ProcessResult RunGbenchProcess(const std::string& program, const MicroSettings& settings,
                               std::vector<std::string> flags) {
    flags.insert(flags.begin(), {program, "gbench", "--calibration", settings.calibrationPath});
    return RunProcess(flags, {.timeoutNs = 300e9});
}

// Builds the cases by parsing benchmark names such as "burst/chika/threads:2/real_time".
std::vector<Case> ListBenchmarks(const std::string& program, const MicroSettings& settings,
                                 const std::vector<std::string>& engines) {
    const ProcessResult listed =
        RunGbenchProcess(program, settings,
                         {"--benchmark_list_tests", "--threads", fmt::format("{}", fmt::join(settings.threads, ",")),
                          "--engine", fmt::format("{}", fmt::join(engines, ","))});
    std::vector<Case> cases;
    for (const std::string_view line : Split(listed.output, '\n')) {
        const std::vector<std::string_view> parts = Split(line, '/');
        if (parts.size() < 3 || !parts[2].starts_with(kThreadsPrefix)) continue;
        const bool atRest = parts[0] == "wake" || parts[0] == "idle" || parts[0] == "trickle";
        if (atRest != settings.atRest) continue;
        Case& measured = cases.emplace_back();
        measured.scenario = parts[0];
        measured.engine = parts[1];
        measured.threads = static_cast<uint32_t>(ParseNumber(parts[2].substr(kThreadsPrefix.size())).value_or(1));
    }
    if (listed.exitStatus == 0 && !cases.empty()) return cases;
    throw InputError(
        fmt::format("'{}' lists no such benchmarks for these threads: it {}", Printable(program), listed.ending));
}

Response ResponseOfGbench(std::string_view output) {
    const JsonDocument document(output, "output");
    Response response;
    for (const JsonValue run : document.Root().At("benchmarks").AsArray()) {
        if (const auto error = run.Find("error_message")) {
            return Response::Without(ResponseStatus::Failed, std::string(error->AsString()));
        }
        if (run.Find("aggregate_name")) continue;
        const auto number = [&](std::string_view key) { return run.At(key).AsNumber(); };
        if (run.Find("p50_ns")) {
            response.queueWaitNs = {number("p50_ns"), number("p99_ns"), number("worst_ns")};
            response.wallNs.push_back(number("p50_ns"));
            continue;
        }
        constexpr double kUnitNs = 1e3;
        response.wallNs.push_back(std::round(number("real_time") * kUnitNs));
        response.cpuNs.push_back(std::round(number("cpu_time") * kUnitNs));
        if (!run.Find("items_per_second")) continue;
        response.work.tasks = std::llround(number("items_per_second") * number("real_time") * kUnitNs * 1e-9);
    }
    if (response.wallNs.empty()) document.Root().Fail("there are no samples");
    return response;
}

Response MeasureBenchmark(const MicroSettings& settings, const Case& measured) {
    const bool isBaseline = measured.engine == kBaselineEngine;
    const ProcessResult result = RunGbenchProcess(
        isBaseline ? settings.baselineProgram : settings.program, settings,
        {"--threads", std::to_string(measured.threads), "--benchmark_format=json",
         fmt::format("--benchmark_filter=^{}/{}/", measured.scenario, isBaseline ? kChikaEngine : measured.engine),
         settings.atRest ? "--benchmark_min_time=0.8" : "--benchmark_min_time=0.004",
         settings.atRest ? "--benchmark_repetitions=1" : "--benchmark_repetitions=5"});
    // Exit status 1 means that verification failed. The output is then still valid, and holds the error message.
    if (result.exitStatus.value_or(2) > 1) {
        return Response::Without(ResponseStatus::Failed, "the process " + result.ending);
    }
    try {
        return ResponseOfGbench(result.output);
    } catch (const InputError& error) {
        return Response::Without(ResponseStatus::Failed, std::string("the process gave no valid ") + error.what());
    }
}

}  // namespace

GroupSweep MicroCases(const MicroSettings& settings) {
    std::vector<Case> cases = ListBenchmarks(settings.program, settings, settings.engines);
    if (!settings.baselineProgram.empty()) {
        for (Case& measured : ListBenchmarks(settings.baselineProgram, settings, {std::string(kChikaEngine)})) {
            measured.engine = kBaselineEngine;
            cases.push_back(std::move(measured));
        }
    }
    GroupSweep sweep;
    for (const Case& measured : cases) {
        if (!settings.only.Matches(measured.scenario)) continue;
        auto group = std::ranges::find(sweep, measured.scenario, [](auto& other) { return other.cases[0].scenario; });
        if (group == sweep.end()) {
            group =
                sweep.insert(group, {{}, [settings](const Case& next) { return MeasureBenchmark(settings, next); }});
        }
        group->cases.push_back(measured);
    }
    if (sweep.empty()) settings.only.RefuseAsUnmatched(cases.front().scenario);
    return sweep;
}

}  // namespace chika::bench
