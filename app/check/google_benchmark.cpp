#include "check/google_benchmark.hpp"

#include <fmt/format.h>

#include <algorithm>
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

// The runs of benchmarks that share a name, keyed by registration index. A newer build may shift every index, so such
// benchmarks are matched by their order alone.
using Namesakes = std::map<std::pair<uint64_t, uint64_t>, std::vector<JsonValue>>;

void AddToItsBenchmark(JsonValue run, Namesakes& namesakes) {
    const auto index = [&](std::string_view key) { return run.Find(key) ? run.At(key).AsCount() : 0; };
    if (run.Find("family_index")) {
        namesakes[{index("family_index"), index("per_family_instance_index")}].push_back(run);
    } else if (namesakes.empty() ||
               (run.Find("repetition_index") && index("repetition_index") == 0 && !run.Find("aggregate_name"))) {
        // Older releases of Google Benchmark write no family index, so repetition 0 marks the start of the next
        // benchmark.
        namesakes[{namesakes.size(), 0}].push_back(run);
    } else {
        namesakes.rbegin()->second.push_back(run);
    }
}

Reading ReadingOfRuns(std::string name, const std::vector<JsonValue>& runs, Metric metric) {
    Reading reading{std::move(name)};
    for (const JsonValue run : runs) {
        if (!run.Find("aggregate_name")) AddRun(reading, run, metric);
    }
    // The median is all there is with --benchmark_report_aggregates_only.
    if (reading.samples.empty() && reading.status == CaseStatus::Ok) AddRun(reading, runs.front(), metric);
    // Repetitions share one process's memory layout and moment in time, so together they are one sample.
    if (reading.status == CaseStatus::Ok) reading.samples = {Median(reading.samples)};
    return reading;
}

std::string ShownIn(JsonValue object, std::string_view key) {
    const auto value = object.Is(JsonKind::Object) ? object.Find(key) : std::nullopt;
    return !value ? "" : value->Is(JsonKind::String) ? std::string(value->AsString()) : value->Dump();
}

void ReadContext(JsonValue context, StoredRun& stored) {
    const auto addIfGiven = [](std::string& text, const std::string& value, std::string_view unit) {
        if (!value.empty()) text += fmt::format("{}{}{}", text.empty() ? "" : ", ", value, unit);
    };
    stored.origin = {ShownIn(context, "label"), ShownIn(context, "commit"), ShownIn(context, "date")};
    addIfGiven(stored.machine, ShownIn(context, "host_name"), "");
    addIfGiven(stored.machine, ShownIn(context, "num_cpus"), " CPUs");
    // With frequency scaling, the clock speed varies between runs on one machine, so it cannot identify the machine.
    if (ShownIn(context, "cpu_scaling_enabled") != "true")
        addIfGiven(stored.machine, ShownIn(context, "mhz_per_cpu"), " MHz");
    if (const auto caches = context.Find("caches"); caches && caches->Is(JsonKind::Array)) {
        for (const JsonValue cache : *caches) {
            const double bytes = ParseNumber(ShownIn(cache, "size")).value_or(0);
            addIfGiven(stored.machine, fmt::format("L{} {:.0f}", ShownIn(cache, "level"), bytes / 1024), " KiB");
        }
    }
    addIfGiven(stored.build, ShownIn(context, "library_version"), "");
    addIfGiven(stored.build, ShownIn(context, "library_build_type"), " build of Google Benchmark");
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

StoredRun ReadGoogleBenchmark(JsonValue root, Metric metric) {
    std::vector<std::string_view> names;
    std::map<std::string_view, Namesakes> benchmarks;
    for (const JsonValue run : root.At("benchmarks").AsArray()) {
        if (TextIn(run, "aggregate_name", "median") != "median") continue;
        const std::string_view name = TextIn(run, "run_name", run.At("name").AsString());
        if (!benchmarks.contains(name)) names.push_back(name);
        AddToItsBenchmark(run, benchmarks[name]);
    }

    StoredRun stored;
    for (const std::string_view name : names) {
        const Namesakes& namesakes = benchmarks[name];
        size_t number = 0;
        for (const auto& namesake : namesakes) {
            // The name includes the total, as in "(1 of 2)". If a benchmark of this name is added, all the names
            // change, and none is matched with the wrong one.
            const std::string which =
                namesakes.size() > 1 ? fmt::format(" ({} of {})", ++number, namesakes.size()) : "";
            stored.readings.push_back(ReadingOfRuns(std::string(name) + which, namesake.second, metric));
        }
    }
    if (const auto context = root.Find("context"); context && context->Is(JsonKind::Object))
        ReadContext(*context, stored);
    return stored;
}

}  // namespace chika::bench
