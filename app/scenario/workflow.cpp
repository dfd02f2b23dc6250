#include "scenario/workflow.hpp"

#include <fmt/format.h>

#include <cmath>
#include <filesystem>

#include "scenario/order.hpp"
#include "scenario/size.hpp"
#include "support/duration.hpp"
#include "support/files.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace chika::bench {
namespace {

JsonValue SpecifiedTasks(JsonValue root) {
    const auto workflow = root.Is(JsonKind::Object) ? root.Find("workflow") : std::nullopt;
    if (!workflow) root.Fail("this is not a WfFormat workflow, which is an object with the key \"workflow\"");
    const auto specification = workflow->Find("specification");
    if (!specification) workflow->Fail("\"specification\" is missing: WfFormat older than 1.5 is not supported");
    const JsonValue tasks = specification->At("tasks").AsArray();
    if (tasks.Size() == 0) tasks.Fail("the workflow has no tasks");
    return tasks;
}

// A dependency may be listed by either task: in "parents" or in "children".
void LinkTasks(std::span<const JsonValue> tasks, const IdTable& ids, std::vector<Node>& nodes) {
    for (uint32_t i = 0; i < tasks.size(); ++i) {
        const auto parents = tasks[i].Find("parents");
        const auto children = tasks[i].Find("children");
        if (parents) {
            for (const JsonValue id : parents->AsArray()) nodes[i].after.push_back(ids.Find(ReadId(id), id));
        }
        if (children) {
            for (const JsonValue id : children->AsArray()) nodes[ids.Find(ReadId(id), id)].after.push_back(i);
        }
    }
}

using Runtimes = std::vector<std::optional<double>>;

Runtimes ReadRuntimes(JsonValue workflow, const IdTable& ids, size_t taskCount) {
    constexpr double kMaxRuntimeSeconds = 1e12;
    Runtimes runtimes(taskCount);
    const auto execution = workflow.Find("execution");
    const auto tasks = execution ? execution->Find("tasks") : std::nullopt;
    if (!tasks) return runtimes;
    for (const JsonValue task : tasks->AsArray()) {
        const JsonValue id = task.At("id");
        std::optional<double>& runtime = runtimes[ids.Find(ReadId(id), id)];
        if (runtime) id.Fail(fmt::format("the task {} has two runtimes", Quoted(ReadId(id))));
        if (const auto seconds = task.Find("runtimeInSeconds")) {
            runtime = seconds->AsNumber();
            if (*runtime < 0 || *runtime > kMaxRuntimeSeconds) {
                seconds->Fail(fmt::format("must be from 0 to {:g}", kMaxRuntimeSeconds));
            }
        }
    }
    return runtimes;
}

void ShareOutWork(const Runtimes& runtimes, double totalWorkNs, std::vector<Node>& nodes,
                  std::vector<std::string>& notes) {
    double knownSeconds = 0;
    size_t known = 0;
    for (const auto& runtime : runtimes) {
        knownSeconds += runtime.value_or(0);
        known += runtime.has_value();
    }
    if (knownSeconds == 0) {
        notes.emplace_back("the workflow gives no runtimes above zero, so all tasks cost the same");
    } else if (known < nodes.size()) {
        notes.push_back("the mean runtime stands in for " + Counted(nodes.size() - known, "missing runtime"));
    }
    const double meanNs = totalWorkNs / static_cast<double>(nodes.size());
    for (size_t i = 0; i < nodes.size(); ++i) {
        const double weight = runtimes[i] && knownSeconds > 0 ? *runtimes[i] / knownSeconds * known : 1;
        nodes[i].work.timeNs = std::round(weight * meanNs * 1000) / 1000;
    }
}

}  // namespace

Imported ImportWorkflow(std::string_view text, const std::string& source, double totalWorkNs) {
    const JsonDocument document(text, source);
    const JsonValue list = SpecifiedTasks(document.Root());

    Imported imported;
    Step& step = imported.scenario.steps.emplace_back();
    step.id = "workflow";
    step.type = StepType::Dag;
    step.nodes.reserve(list.Size());  // the id table points into the nodes, so they must not move
    std::vector<JsonValue> tasks;
    IdTable ids("task", list.Size());
    for (const JsonValue task : list) {
        Node& node = step.nodes.emplace_back();
        node.id = ReadId(task.At("id"));
        if (const auto name = task.Find("name"); name && name->AsString() != node.id) node.name = name->AsString();
        ids.Add(node.id, static_cast<uint32_t>(tasks.size()), task);
        tasks.push_back(task);
    }
    LinkTasks(tasks, ids, step.nodes);
    const Runtimes runtimes = ReadRuntimes(document.Root().At("workflow"), ids, tasks.size());
    ShareOutWork(runtimes, totalWorkNs, step.nodes, imported.notes);
    SortByDependency(step.nodes, tasks);

    imported.scenario.name = PathOf(source).stem().string();
    imported.scenario.description =
        fmt::format("A WfFormat workflow, scaled to {} of work", FormatDuration(totalWorkNs));
    CheckLimits(imported.scenario, list);
    return imported;
}

}  // namespace chika::bench
