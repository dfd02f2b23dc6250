#include "scenario/writer.hpp"

#include "scenario/fields.hpp"
#include "scenario/words.hpp"
#include "support/duration.hpp"
#include "support/json_writer.hpp"

namespace chika::bench {
namespace {

constexpr auto kOneLine = JsonWriter::Layout::OneLine;

void WriteText(JsonWriter& json, std::string_view key, std::string_view text) {
    if (!text.empty()) json.Key(key).String(EscapeDollar(text));
}

template <class Enum>
void WriteWord(JsonWriter& json, std::string_view key, Enum value, Enum unsaid) {
    if (value != unsaid) json.Key(key).String(WordFor(value));
}

void WriteNames(JsonWriter& json, std::string_view key, const std::vector<std::string>& names) {
    if (names.empty()) return;
    json.Key(key).BeginArray(kOneLine);
    for (const std::string& name : names) json.String(EscapeDollar(name));
    json.End();
}

// A prerequisite without an id is left out. It comes from "reads" and "writes", which recreate it when the file is
// read.
template <class Item>
std::vector<std::string> IdsOf(const std::vector<uint32_t>& positions, const std::vector<Item>& items) {
    std::vector<std::string> ids;
    for (const uint32_t position : positions) {
        if (!items[position].id.empty()) ids.push_back(items[position].id);
    }
    return ids;
}

template <class Item>
void WriteLoop(JsonWriter& json, const Item& loop) {
    json.Key("count").Number(loop.count).Key("grain");
    loop.autoGrain ? json.String("auto") : json.Number(loop.grain);
}

void WriteData(JsonWriter& json, const Node& node) {
    std::vector<std::string> reads;
    std::vector<std::string> writes;
    for (const DataUse& use : node.data) (use.writes ? writes : reads).push_back(use.name);
    WriteNames(json, "reads", reads);
    WriteNames(json, "writes", writes);
}

void WriteWork(JsonWriter& json, const Work& work) {
    if (work == Work{.timeNs = work.timeNs}) {
        json.String(ExactDuration(work.timeNs));
        return;
    }
    json.BeginObject(kOneLine).Key("time").String(ExactDuration(work.timeNs));
    json.Key("kernel").String(WordFor(work.kernel));
    json.Key("distribution").String(WordFor(work.distribution)).Key("spread").Number(work.spread).End();
}

// Writes the keys that steps and nodes have in common. A value that equals the one in `inherited` is omitted.
template <class Item>
void WriteTask(JsonWriter& json, const Item& item, const std::vector<Item>& siblings, const Step& inherited) {
    WriteText(json, "id", item.id);
    WriteText(json, "name", item.name);
    if (item.work != inherited.work) WriteWork(json.Key("work"), item.work);
    WriteWord(json, "target", item.traits.target, inherited.traits.target);
    WriteWord(json, "priority", item.traits.priority, inherited.traits.priority);
    WriteWord(json, "failurePolicy", item.traits.failurePolicy, inherited.traits.failurePolicy);
    if (item.traits.fail != inherited.traits.fail) json.Key("fail").Bool(item.traits.fail);
    if (item.lock != inherited.lock) json.Key("lock").String(EscapeDollar(item.lock));
    WriteNames(json, "after", IdsOf(item.after, siblings));
}

void WriteDag(JsonWriter& json, const Step& step) {
    if (step.prebuilt) json.Key("prebuilt").Bool(true);
    if (step.pattern) {
        json.Key("pattern").String(WordFor(*step.pattern));
        json.Key("width").Number(step.width).Key("depth").Number(step.depth);
        if (step.pattern == Pattern::Tree) json.Key("fanout").Number(step.fanout);
        if (step.pattern == Pattern::Random) json.Key("degree").Number(step.degree);
        return;
    }
    json.Key("nodes").BeginArray();
    for (const Node& node : step.nodes) {
        WriteTask(json.BeginObject(kOneLine), node, step.nodes, step);
        if (node.count != 0) WriteLoop(json, node);
        WriteData(json, node);
        json.End();
    }
    json.End();
}

void WriteStep(JsonWriter& json, const Step& step, const Scenario& scenario) {
    json.BeginObject(step.nodes.empty() ? kOneLine : JsonWriter::Layout::Lines);
    json.Key("type").String(WordFor(step.type));
    WriteTask(json, step, scenario.steps, Step{});
    WriteNames(json, "afterPrevious", IdsOf(step.afterPrevious, scenario.steps));
    if (step.thread) WriteText(json, "on", scenario.threads[*step.thread]);
    if (step.chance != 1) json.Key("chance").Number(step.chance);
    if (step.background) json.Key("background").Bool(true);
    if (step.every != 1) json.Key("every").Number(step.every);
    switch (step.type) {
        case StepType::Job: break;
        case StepType::Dag: WriteDag(json, step); break;
        case StepType::ParallelFor: WriteLoop(json, step); break;
        case StepType::ForkJoin: json.Key("depth").Number(step.depth).Key("fanout").Number(step.fanout); break;
        case StepType::Burst:
            json.Key("count").Number(step.count).Key("from").String(WordFor(step.from));
            if (step.from == BurstSource::Outside) json.Key("submitters").Number(step.submitters);
            break;
    }
    json.End();
}

void WriteScheduler(JsonWriter& json, const SchedulerSettings& settings) {
    const auto write = [&](std::string_view key, std::optional<uint32_t> value) {
        if (value) json.Key(key).Number(*value);
    };
    json.BeginObject(kOneLine);
    write("workerCount", settings.workerCount);
    write("jobCapacity", settings.jobCapacity);
    write("stackSize", settings.stackSize);
    write("maxStacks", settings.maxStacks);
    write("maxLowPriorityWorkers", settings.maxLowPriorityWorkers);
    if (settings.pinWorkers) json.Key("pinWorkers").Bool(true);
    if (settings.measureTimes) json.Key("measureTimes").Bool(true);
    json.End();
}

void WriteExpectations(JsonWriter& json, const std::vector<Expectation>& expectations) {
    json.BeginObject(kOneLine);
    for (const Expectation& expectation : expectations) {
        json.Key(WordFor(expectation.limit));
        if (expectation.IsTime()) {
            json.String(ExactDuration(expectation.value));
        } else {
            json.Number(expectation.value);
        }
    }
    json.End();
}

}  // namespace

std::string WriteScenario(const Scenario& scenario) {
    JsonWriter json;
    json.BeginObject().Key("version").Number(kScenarioVersion);
    WriteText(json, "name", scenario.name);
    WriteText(json, "description", scenario.description);
    if (scenario.seed != Scenario{}.seed) json.Key("seed").Number(static_cast<double>(scenario.seed));
    if (scenario.frames) json.Key("frames").Number(*scenario.frames);
    if (scenario.framePeriodNs > 0) json.Key("framePeriod").String(ExactDuration(scenario.framePeriodNs));
    if (scenario.scheduler != SchedulerSettings{}) WriteScheduler(json.Key("scheduler"), scenario.scheduler);
    if (!scenario.expectations.empty()) WriteExpectations(json.Key("expect"), scenario.expectations);
    WriteNames(json, "threads", scenario.threads);
    json.Key("steps").BeginArray();
    for (const Step& step : scenario.steps) WriteStep(json, step, scenario);
    return json.End().End().Take();
}

}  // namespace chika::bench
