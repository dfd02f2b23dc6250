#include "scenario/scenario_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "scenario/fields.hpp"
#include "scenario/read_steps.hpp"
#include "scenario/size.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace chika::bench {
namespace {

// Every point is read and checked before anything runs, so a large file can have only a small sweep.
constexpr double kMaxValuesOverSweep = 100e6;
constexpr size_t kMaxParameterBytes = 4096;

std::optional<JsonValue> FindLoosely(JsonValue object, std::string_view key) {
    for (const JsonValue member : object) {
        if (SameWord(member.Key(), key) && !member.Is(JsonKind::Null)) return member;
    }
    return std::nullopt;
}

// This check comes first. Otherwise another kind of file, or a newer version, would be reported only as unknown keys.
void CheckIsScenario(JsonValue root) {
    if (!root.Is(JsonKind::Object)) root.Fail("a scenario is an object with a list of \"steps\"");
    if (!FindLoosely(root, "steps")) {
        if (root.Find("workflow") || root.Find("traceEvents")) {
            root.Fail("this is a workflow or a trace: `chikajobs-bench import` turns it into a scenario");
        }
        if (root.Find("cases")) root.Fail("this is a results file, not a scenario");
    }
    if (const auto version = FindLoosely(root, "version"); version && version->AsCount(1) > kScenarioVersion) {
        version->Fail(fmt::format("version {} is newer than this program, which reads up to version {}: upgrade it",
                                  version->AsCount(), kScenarioVersion));
    }
}

Sweep ReadSweep(JsonValue parameter) {
    Sweep sweep{std::string(parameter.Key()), {}};
    std::set<std::string> seen;
    const auto add = [&](JsonValue value) {
        if (!seen.insert(value.Dump()).second) return;
        sweep.values.push_back(value.Dump());
        if (sweep.name.size() + sweep.values.back().size() <= kMaxParameterBytes) return;
        value.Fail(fmt::format("a parameter is longer than the limit of {} bytes", FormatCount(kMaxParameterBytes)));
    };
    if (!parameter.Is(JsonKind::Array)) {
        add(parameter);
    } else {
        // Stop one value past the limit. Points() then rejects the sweep, unless a setting replaces these values.
        for (auto value = parameter.begin(); value != parameter.end() && seen.size() <= kMaxSweepPoints; ++value) {
            add(*value);
        }
    }
    if (sweep.values.empty()) parameter.Fail("a sweep needs at least one value");
    return sweep;
}

std::vector<Sweep> ReadSweeps(JsonValue parameters) {
    if (parameters.AsObject().Size() > kMaxParameters) {
        parameters.Fail(fmt::format("more parameters than the limit of {}", kMaxParameters));
    }
    std::vector<Sweep> sweeps;
    for (const JsonValue parameter : parameters) {
        for (const Sweep& earlier : sweeps) {
            if (SameWord(earlier.name, parameter.Key()))
                parameter.Fail("repeats the parameter " + Quoted(earlier.name));
        }
        sweeps.push_back(ReadSweep(parameter));
    }
    return sweeps;
}

void DropRepeatedValues(Sweep& sweep) {
    std::set<std::string> seen;
    std::erase_if(sweep.values, [&](const std::string& value) { return !seen.insert(value).second; });
}

void StrikeUsed(JsonValue value, std::vector<std::string>& names) {
    if (value.Is(JsonKind::String) && value.AsString().starts_with('$')) {
        std::erase_if(names, [&](const std::string& name) { return SameWord(name, value.AsString().substr(1)); });
    }
    for (auto item = value.begin(); item != value.end() && !names.empty(); ++item) StrikeUsed(*item, names);
}

SchedulerSettings ReadScheduler(Fields fields) {
    SchedulerSettings settings;
    fields.ReadCount("workerCount", settings.workerCount, 0, kMaxThreads - 1);
    fields.ReadCount("jobCapacity", settings.jobCapacity, 1, kMaxLiveJobs);
    fields.ReadCount("stackSize", settings.stackSize, 64 << 10, 1 << 30);
    fields.ReadCount("maxStacks", settings.maxStacks, 1, 1 << 20);
    fields.ReadCount("maxLowPriorityWorkers", settings.maxLowPriorityWorkers, 1, kMaxThreads);
    fields.Read("pinWorkers", settings.pinWorkers);
    fields.Read("measureTimes", settings.measureTimes);
    return settings;
}

Expectation ReadExpectation(Limit limit, JsonValue value, const Scenario& scenario) {
    Expectation expectation{limit};
    expectation.value = expectation.IsTime()    ? ReadDuration(value)
                        : expectation.IsLeast() ? value.AsNumber()
                                                : static_cast<double>(value.AsCount());
    if (expectation.value < 0) value.Fail("must not be negative");
    if (limit == Limit::MinEfficiency && expectation.value > 1) value.Fail("is a fraction: write 80% as 0.8");
    if (limit >= Limit::MaxFrameP50 && limit <= Limit::MaxFrame && !scenario.frames) {
        value.Fail("there are no frame times unless the scenario has \"frames\"");
    }
    if ((limit == Limit::MinEfficiency || limit == Limit::MaxOverheadPerTask) && scenario.framePeriodNs > 0) {
        value.Fail("cannot be measured with a \"framePeriod\", since threads also work in the pauses");
    }
    return expectation;
}

void ReadExpectations(Fields fields, Scenario& scenario) {
    for (size_t i = 0; i < std::size(kExpectKeys); ++i) {
        fields.With(kExpectKeys[i], [&](JsonValue value) {
            scenario.expectations.push_back(ReadExpectation(static_cast<Limit>(i), value, scenario));
        });
    }
}

void ReadThreads(JsonValue list, const Fields& fields, std::vector<std::string>& threads) {
    if (list.Is(JsonKind::Number)) {
        list.Fail("expected the names of the program's own threads; --threads sets how many threads run jobs");
    }
    if (list.Is(JsonKind::Array) && list.Size() > kMaxOwnThreads) {
        list.Fail(fmt::format("more threads than the limit of {}", kMaxOwnThreads));
    }
    fields.ForEachItem(list, [&](JsonValue value) {
        std::string name = ReadName(value);
        if (std::ranges::count(threads, name) > 0) value.Fail("another thread already has the name " + Quoted(name));
        threads.push_back(std::move(name));
    });
}

}  // namespace

ScenarioFile::ScenarioFile(std::string_view text, std::string source)
    : m_source(std::move(source)), m_document(std::make_shared<JsonDocument>(text, m_source)) {
    CheckIsScenario(m_document->Root());
    if (const auto parameters = FindLoosely(m_document->Root(), "parameters")) m_sweeps = ReadSweeps(*parameters);
}

std::vector<std::string> ScenarioFile::UnusedParameters() const {
    std::vector<std::string> names;
    names.reserve(m_sweeps.size());
    for (const Sweep& sweep : m_sweeps) names.push_back(sweep.name);
    StrikeUsed(m_document->Root(), names);
    return names;
}

std::vector<Parameters> ScenarioFile::Points(std::span<const Sweep> settings) const {
    std::vector<Sweep> sweeps = m_sweeps;
    double count = 1;
    for (Sweep& sweep : sweeps) {
        for (const Sweep& setting : settings) {
            if (SameWord(setting.name, sweep.name)) sweep.values = setting.values;
        }
        DropRepeatedValues(sweep);
        if (sweep.values.size() > kMaxSweepPoints) {
            FindLoosely(m_document->Root(), "parameters")
                ->Fail(fmt::format("the values of {} alone are over the limit of {} combinations", Quoted(sweep.name),
                                   FormatCount(kMaxSweepPoints)));
        }
        count *= static_cast<double>(sweep.values.size());
    }
    const double limit = std::min<double>(kMaxSweepPoints, kMaxValuesOverSweep / m_document->ValueCount());
    if (count > limit) {
        FindLoosely(m_document->Root(), "parameters")
            ->Fail(fmt::format("a sweep of {:g} combinations is over the limit of {}{}", count, FormatCount(limit),
                               limit < kMaxSweepPoints ? " for a file of this size" : ""));
    }
    return Combine(sweeps);
}

Scenario ScenarioFile::Resolve(const Parameters& point) const {
    const Bindings bindings(point, m_source);
    ErrorList errors;
    Fields fields(m_document->Root(), kScenarioKeys, bindings, errors);
    Scenario scenario;
    fields.Read("name", scenario.name);
    if (scenario.name.empty()) scenario.name = PathOf(m_source).stem().string();
    fields.Read("description", scenario.description);
    fields.ReadCount("frames", scenario.frames, 1, kMaxFrames);
    fields.With("seed", [&](JsonValue seed) { scenario.seed = seed.AsCount(); });
    fields.With("framePeriod", [&](JsonValue period) { scenario.framePeriodNs = ReadDuration(period); });
    fields.With("scheduler",
                [&](JsonValue object) { scenario.scheduler = ReadScheduler(fields.Nested(object, kSchedulerKeys)); });
    fields.With("expect", [&](JsonValue object) { ReadExpectations(fields.Nested(object, kExpectKeys), scenario); });
    fields.With("threads", [&](JsonValue list) { ReadThreads(list, fields, scenario.threads); });
    fields.Require("steps", "a scenario", [&](JsonValue steps) {
        scenario.steps = ReadSteps(steps, fields, scenario);
        errors.ThrowIfAny();  // the size of a scenario with mistakes means nothing
        CheckLimits(scenario, steps);
    });
    errors.ThrowIfAny();
    return scenario;
}

std::vector<std::string> ScenarioFile::Errors() const {
    std::vector<std::string> messages;
    for (const Parameters& point : Points()) {
        try {
            Resolve(point);
        } catch (const ScenarioErrors& errors) {
            for (const std::string& message : errors.Messages()) {
                if (std::ranges::count(messages, message) == 0) messages.push_back(message);
                if (messages.size() == kMostErrors) return messages;
            }
        }
    }
    return messages;
}

Scenario ReadScenario(std::string_view text, std::string source) {
    const ScenarioFile file(text, std::move(source));
    return file.Resolve(file.Points().front());
}

}  // namespace chika::bench
