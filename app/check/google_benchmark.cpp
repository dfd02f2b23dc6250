#include "check/google_benchmark.hpp"

#include <fmt/format.h>

#include <map>

#include "results/summary.hpp"
#include "support/duration.hpp"
#include "support/text.hpp"

namespace chika::bench {
namespace {

std::string_view TextIn(JsonValue run, std::string_view key, std::string_view absent = "") {
    const auto value = run.Find(key);
    return value ? value->AsString() : absent;
}

bool FlagIn(JsonValue run, std::string_view key) {
    const auto value = run.Find(key);
    return value && value->AsBool();
}

double TimeOfRun(JsonValue run, Metric metric) {
    const JsonValue time = run.At(metric == Metric::Cpu ? "cpu_time" : "real_time");
    if (time.AsNumber() < 0) time.Fail("a time cannot be negative");
    const std::string_view unit = TextIn(run, "time_unit", "ns");
    if (unit != "ns" && unit != "us" && unit != "ms" && unit != "s") {
        run.At("time_unit").Fail("the unit must be ns, us, ms or s, not " + Quoted(unit));
    }
    return time.AsNumber() * ParseDuration("1" + std::string(unit));
}

void AddRun(Reading& reading, JsonValue run, Metric metric) {
    if (reading.status == CaseStatus::Failed) return;
    if (FlagIn(run, "error_occurred")) {
        reading = {reading.name, CaseStatus::Failed, std::string(TextIn(run, "error_message"))};
    } else if (FlagIn(run, "skipped")) {
        reading = {reading.name, CaseStatus::Skipped, std::string(TextIn(run, "skip_message"))};
    } else if (metric == Metric::FrameP99) {
        reading = {reading.name, CaseStatus::Skipped, "it has no frames"};
    } else {
        reading.samples.push_back(TimeOfRun(run, metric));
    }
}

}  // namespace

std::string WithoutNonFinite(std::string_view text) {
    std::string json(text);
    for (const std::string_view value : {"\": NaN", "\": -NaN", "\": Infinity", "\": -Infinity"}) {
        for (size_t at = json.find(value); at != std::string::npos; at = json.find(value, at)) {
            json.replace(at, value.size(), fmt::format("{:{}}", "\":null", value.size()));
        }
    }
    return json;
}

std::vector<Reading> ReadGoogleBenchmark(JsonValue root, Metric metric) {
    std::vector<Reading> readings;
    std::map<std::string_view, size_t> positions;
    for (const JsonValue run : root.At("benchmarks").AsArray()) {
        // The median is all there is with --benchmark_report_aggregates_only, and beside the runs it changes nothing.
        if (TextIn(run, "aggregate_name", "median") != "median") continue;
        const std::string_view name = TextIn(run, "run_name", run.At("name").AsString());
        const auto [position, added] = positions.emplace(name, readings.size());
        if (added) readings.push_back({std::string(name)});
        AddRun(readings[position->second], run, metric);
    }
    for (Reading& reading : readings) {
        if (reading.status == CaseStatus::Ok) reading.samples = {Median(reading.samples)};
    }
    return readings;
}

}  // namespace chika::bench
