#include "results/results_json.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.hpp"

namespace chika::bench {
namespace {

constexpr auto kOneLine = JsonWriter::Layout::OneLine;

std::string TextOr(JsonValue object, std::string_view key) {
    const auto value = object.Find(key);
    return std::string(value ? value->AsString() : "");
}

uint64_t CountOr(JsonValue object, std::string_view key, uint64_t most = kMaxJsonInteger) {
    const auto value = object.Find(key);
    return value ? value->AsCount(0, most) : 0;
}

double ReadTime(JsonValue value) {
    constexpr double kMaxTimeNs = 1e18;
    const double time = value.AsNumber();
    if (time < 0 || time > kMaxTimeNs) value.Fail(fmt::format("a time must be from 0 to {:g} ns", kMaxTimeNs));
    return time;
}

double TimeOr(JsonValue object, std::string_view key) {
    const auto value = object.Find(key);
    return value ? ReadTime(*value) : 0;
}

void WriteTexts(JsonWriter& json, std::string_view key, const std::vector<std::string>& texts) {
    if (texts.empty()) return;
    json.Key(key).BeginArray();
    for (const std::string& text : texts) json.String(text);
    json.End();
}

std::vector<std::string> TextsOr(JsonValue object, std::string_view key) {
    std::vector<std::string> texts;
    if (const auto list = object.Find(key)) {
        for (const JsonValue text : list->AsArray()) texts.emplace_back(text.AsString());
    }
    return texts;
}

void WriteSeries(JsonWriter& json, std::string_view key, const Series& series) {
    if (series.samples.empty()) return;
    json.Key(key).BeginObject(kOneLine).Key("median").Number(series.Median()).Key("samples").Numbers(series.samples);
    json.Key("processes").BeginArray(kOneLine);
    for (const uint32_t process : series.processes) json.Number(process);
    json.End().End();
}

Series ReadSeries(JsonValue object) {
    Series series{ReadTimes(object.At("samples")), {}};
    if (series.samples.empty()) object.Fail("there are no samples");
    if (const auto processes = object.Find("processes")) {
        if (processes->AsArray().Size() != series.samples.size()) processes->Fail("needs one entry for each sample");
        for (const JsonValue process : *processes) series.processes.push_back(process.AsCount(0, INT32_MAX));
    }
    series.processes.resize(series.samples.size());
    return series;
}

// Leaves the object open.
JsonWriter& BeginPercentiles(JsonWriter& json, const Percentiles& times) {
    return json.BeginObject(kOneLine).Key("p50").Number(times.p50).Key("p99").Number(times.p99).Key("max").Number(
        times.max);
}

void WriteSimulated(JsonWriter& json, const std::vector<SimulatedTime>& times) {
    if (times.empty()) return;
    json.Key("simulated").BeginArray();
    for (const SimulatedTime& time : times) {
        json.BeginObject(kOneLine).Key("threads").Number(time.threads).Key("timeNs").Number(time.timeNs);
        if (time.frameNs > 0) json.Key("frameNs").Number(time.frameNs);
        json.End();
    }
    json.End();
}

std::vector<SimulatedTime> ReadSimulated(JsonValue list) {
    std::vector<SimulatedTime> times;
    for (const JsonValue time : list.AsArray()) {
        times.push_back({static_cast<uint32_t>(time.At("threads").AsCount(1, UINT32_MAX)), ReadTime(time.At("timeNs")),
                         TimeOr(time, "frameNs")});
    }
    return times;
}

void WriteMeasurements(JsonWriter& json, const Case& measured) {
    WriteWorkDone(json, measured.work);
    WriteHowItRan(json, measured.amounts, measured.emulated);
    WriteSeries(json, "wallNs", measured.wallNs);
    WriteSeries(json, "cpuNs", measured.cpuNs);
    WriteSeries(json, "busyNs", measured.busyNs);
    if (const auto& frames = measured.frameNs) {
        BeginPercentiles(json.Key("frameNs"), *frames).Key("p99ByProcess").Numbers(frames->p99ByProcess);
        if (!frames->p50ByProcess.empty()) json.Key("p50ByProcess").Numbers(frames->p50ByProcess);
        json.End();
    }
    if (measured.queueWaitNs) WritePercentiles(json.Key("queueWaitNs"), *measured.queueWaitNs);
    const auto writeIfKnown = [&](std::string_view key, std::optional<double> value) {
        if (value) json.Key(key).Number(*value);
    };
    writeIfKnown("serialNs", measured.serialNs);
    writeIfKnown("speedup", measured.Speedup());
    writeIfKnown("efficiency", measured.Efficiency());
    writeIfKnown("overheadPerTaskNs", measured.OverheadPerTaskNs());
    WriteSimulated(json, measured.simulated);
    WriteStatistics(json.Key("statistics"), measured.statistics);
    if (measured.calibration) WriteCalibration(json.Key("calibration"), *measured.calibration);
    WriteTexts(json, "unmet", measured.unmet);
}

void ReadMeasurements(JsonValue object, Case& measured) {
    measured.work = ReadWorkDone(object);
    ReadHowItRan(object, measured.amounts, measured.emulated);
    measured.wallNs = ReadSeries(object.At("wallNs"));
    if (const auto cpu = object.Find("cpuNs")) measured.cpuNs = ReadSeries(*cpu);
    if (const auto busy = object.Find("busyNs")) measured.busyNs = ReadSeries(*busy);
    if (const auto frames = object.Find("frameNs")) {
        measured.frameNs = {ReadPercentiles(*frames), {}};
        if (const auto each = frames->Find("p99ByProcess")) measured.frameNs->p99ByProcess = ReadTimes(*each);
        if (const auto each = frames->Find("p50ByProcess")) measured.frameNs->p50ByProcess = ReadTimes(*each);
    }
    if (const auto simulated = object.Find("simulated")) measured.simulated = ReadSimulated(*simulated);
    if (const auto waits = object.Find("queueWaitNs")) measured.queueWaitNs = ReadPercentiles(*waits);
    if (const auto serial = object.Find("serialNs")) {
        measured.serialNs = ReadTime(*serial);
    } else if (const auto speedup = object.Find("speedup")) {
        measured.serialNs = ReadTime(*speedup) * measured.TimeNs().Median();
    }
    if (const auto statistics = object.Find("statistics")) measured.statistics = ReadStatistics(*statistics);
    if (const auto calibration = object.Find("calibration")) measured.calibration = ReadCalibration(*calibration);
    measured.unmet = TextsOr(object, "unmet");
}

void WriteCase(JsonWriter& json, const Case& measured) {
    json.BeginObject().Key("scenario").String(measured.scenario);
    WriteParameters(json.Key("parameters"), measured.parameters);
    json.Key("engine").String(measured.engine).Key("threads").Number(measured.threads);
    json.Key("status").String(kStatusWords[static_cast<size_t>(measured.status)]);
    if (measured.status == CaseStatus::Ok) {
        WriteMeasurements(json, measured);
    } else {
        json.Key("message").String(measured.message);
    }
    json.End();
}

Case ReadCase(JsonValue object) {
    Case measured;
    measured.scenario = object.At("scenario").AsString();
    if (const auto parameters = object.Find("parameters")) measured.parameters = ReadParameters(*parameters);
    measured.engine = TextOr(object, "engine");
    if (const auto threads = object.Find("threads")) measured.threads = threads->AsCount(1, UINT32_MAX);
    if (const auto status = object.Find("status")) {
        const auto* word = std::ranges::find(kStatusWords, status->AsString());
        if (word == std::end(kStatusWords)) status->Fail("unknown status" + Suggest(status->AsString(), kStatusWords));
        measured.status = static_cast<CaseStatus>(word - kStatusWords);
    }
    measured.message = TextOr(object, "message");
    if (measured.status == CaseStatus::Ok) ReadMeasurements(object, measured);
    return measured;
}

}  // namespace

std::string WriteResults(const Results& results) {
    JsonWriter json;
    json.BeginObject().Key("format").String(kResultsFormat).Key("version").Number(kResultsVersion);
    const RunOrigin& origin = results.origin;
    if (!origin.label.empty()) json.Key("label").String(origin.label);
    if (!origin.commit.empty()) json.Key("commit").String(origin.commit);
    if (!origin.date.empty()) json.Key("date").String(origin.date);
    json.Key("machine").BeginObject(kOneLine).Key("cpu").String(results.machine.cpu);
    json.Key("cpus").Number(results.machine.cpus).Key("os").String(results.machine.os).End();
    json.Key("build").BeginObject(kOneLine).Key("version").String(results.build.version);
    json.Key("compiler").String(results.build.compiler).Key("type").String(results.build.type);
    json.Key("optimized").Bool(results.build.optimized).End();
    WriteCalibration(json.Key("calibration"), results.calibration);
    if (results.interrupted) json.Key("interrupted").Bool(true);
    if (results.shard.count > 1) {
        json.Key("shard").BeginObject(kOneLine).Key("index").Number(results.shard.index);
        json.Key("count").Number(results.shard.count).End();
    }
    if (const GuardCounts& guard = results.guard; guard.turns > 0) {
        json.Key("guard").BeginObject(kOneLine).Key("turns").Number(guard.turns);
        json.Key("busyTurns").Number(guard.busyTurns).Key("discardedTurns").Number(guard.discardedTurns).End();
    }
    WriteTexts(json, "libraries", results.libraries);
    json.Key("cases").BeginArray();
    for (const Case& measured : results.cases) WriteCase(json, measured);
    return json.End().End().Take();
}

Results ReadResults(std::string_view text, std::string_view source) {
    const JsonDocument document(text, source);
    const JsonValue root = document.Root();
    ExpectFormat(root, kResultsFormat, kResultsVersion, "a results file");

    Results results;
    results.origin = {TextOr(root, "label"), TextOr(root, "commit"), TextOr(root, "date")};
    results.libraries = TextsOr(root, "libraries");
    if (const auto guard = root.Find("guard")) {
        results.guard = {CountOr(*guard, "turns"), CountOr(*guard, "busyTurns"), CountOr(*guard, "discardedTurns")};
    }
    if (const auto machine = root.Find("machine")) {
        results.machine = {TextOr(*machine, "cpu"), TextOr(*machine, "os"),
                           static_cast<uint32_t>(CountOr(*machine, "cpus", UINT32_MAX))};
    }
    if (const auto build = root.Find("build")) {
        const auto optimized = build->Find("optimized");
        results.build = {TextOr(*build, "version"), TextOr(*build, "compiler"), TextOr(*build, "type"),
                         !optimized || optimized->AsBool()};
    }
    if (const auto calibration = root.Find("calibration")) results.calibration = ReadCalibration(*calibration);
    if (const auto interrupted = root.Find("interrupted")) results.interrupted = interrupted->AsBool();
    if (const auto shard = root.Find("shard")) {
        results.shard.count = shard->At("count").AsCount(1, Shard::kMaxCount);
        results.shard.index = shard->At("index").AsCount(1, results.shard.count);
    }
    for (const JsonValue measured : root.At("cases").AsArray()) results.cases.push_back(ReadCase(measured));
    return results;
}

void WriteCalibration(JsonWriter& json, const Calibration& calibration) {
    json.BeginObject(kOneLine).Key("computeNs").Number(calibration.computeNs);
    json.Key("memoryNs").Number(calibration.memoryNs).End();
}

Calibration ReadCalibration(JsonValue object) {
    return {TimeOr(object, "computeNs"), TimeOr(object, "memoryNs")};
}

void WritePercentiles(JsonWriter& json, const Percentiles& times) {
    BeginPercentiles(json, times).End();
}

Percentiles ReadPercentiles(JsonValue object) {
    return {ReadTime(object.At("p50")), ReadTime(object.At("p99")), ReadTime(object.At("max"))};
}

void WriteStatistics(JsonWriter& json, const Statistics& statistics) {
    json.BeginObject(kOneLine);
    for (const auto& [name, value] : statistics) json.Key(name).Number(value);
    json.End();
}

Statistics ReadStatistics(JsonValue object) {
    Statistics statistics;
    for (const JsonValue counter : object.AsObject()) statistics.emplace_back(counter.Key(), counter.AsNumber());
    return statistics;
}

void WriteWorkDone(JsonWriter& json, const WorkDone& work) {
    json.Key("tasks").Number(static_cast<double>(work.tasks));
    json.Key("failedTasks").Number(static_cast<double>(work.failedTasks));
    json.Key("skippedTasks").Number(static_cast<double>(work.skippedTasks));
    json.Key("workNs").Number(work.workNs).Key("checksum").String(work.checksum);
}

WorkDone ReadWorkDone(JsonValue object) {
    return {CountOr(object, "tasks"), CountOr(object, "failedTasks"), CountOr(object, "skippedTasks"),
            TimeOr(object, "workNs"), TextOr(object, "checksum")};
}

void WriteHowItRan(JsonWriter& json, const std::optional<KernelAmounts>& amounts,
                   const std::vector<std::string>& emulated) {
    if (amounts) json.Key("kernelAmounts").Numbers(*amounts);
    WriteTexts(json, "emulated", emulated);
}

void ReadHowItRan(JsonValue object, std::optional<KernelAmounts>& amounts, std::vector<std::string>& emulated) {
    emulated = TextsOr(object, "emulated");
    const auto list = object.Find("kernelAmounts");
    if (!list) return;
    std::vector<double> numbers = ReadTimes(*list);
    numbers.resize(amounts.emplace().size());
    std::ranges::copy(numbers, amounts->begin());
}

std::vector<double> ReadTimes(JsonValue list) {
    std::vector<double> times;
    for (const JsonValue time : list.AsArray()) times.push_back(ReadTime(time));
    return times;
}

}  // namespace chika::bench
