#include "work/expected.hpp"

namespace chika::bench {
namespace {

struct Ending {
    uint64_t token = 0;
    bool failed = false;
};

Tally TallyOf(const Group& group, const Vertex& vertex, uint32_t tasks, uint64_t token) {
    if (!vertex.IsGroup()) return {tasks, token};
    const uint32_t first = LeavesOnlyLastToken(vertex) ? tasks - 1 : 0;
    if (group.autoGrain) return {tasks - first, RangeToken(token, first, tasks)};
    Tally tally;
    for (uint32_t task = first; task < tasks; ++task) {
        ++tally.runs;
        tally.sum += TaskToken(token, task);
    }
    return tally;
}

// `previous` holds the endings of the frame before.
void ExpectStep(const Plan& plan, const PlanStep& step, uint32_t frame, const std::vector<Ending>& previous,
                std::vector<Ending>& endings, Expected& expected) {
    for (uint32_t index = step.firstVertex; index < step.endVertex; ++index) {
        endings[index] = {};
        if (!step.StartsIn(frame)) continue;
        const Vertex& vertex = plan.vertices[index];
        const uint32_t tasks = vertex.kind == VertexKind::Join ? 0 : plan.TasksOf(vertex);
        expected.work.tasks += tasks;

        Ending input;
        for (const uint32_t prerequisite : plan.PrerequisitesOf(vertex)) {
            input.token += endings[prerequisite].token;
            input.failed |= endings[prerequisite].failed && plan.FailureReaches(plan.vertices[prerequisite], vertex);
        }
        for (const uint32_t prerequisite : plan.PreviousPrerequisitesOf(vertex, frame)) {
            input.token += previous[prerequisite].token;
        }
        if (input.failed && vertex.traits.failurePolicy != FailurePolicy::RunAnyway) {
            expected.work.skippedTasks += tasks;
            endings[index].failed = true;
            continue;
        }
        const Tally tally = TallyOf(plan.GroupOf(vertex), vertex, tasks, VertexToken(vertex, frame, input.token));
        expected.amounts.back()[static_cast<size_t>(vertex.kernel)] +=
            vertex.IsGroup() ? plan.GroupOf(vertex).totalAmount : vertex.amount;
        Tally& total = expected.tallies[frame * plan.groups.size() + vertex.tally];
        total.runs += tally.runs;
        total.sum += tally.sum;
        expected.work.failedTasks += vertex.traits.fail;
        endings[index] = {tally.sum, vertex.PassesOnFailure()};
    }
}

}  // namespace

Expected WorkOutExpected(const Plan& plan) {
    Expected expected;
    expected.work.workNs = plan.workNs;
    std::vector<Ending> endings(plan.vertices.size());
    std::vector<Ending> previous(plan.vertices.size());
    expected.tallies.resize(plan.frames * plan.groups.size());
    for (uint32_t frame = 0; frame < plan.frames; ++frame) {
        expected.amounts.emplace_back();
        previous.swap(endings);
        for (const PlanStep& step : plan.steps) ExpectStep(plan, step, frame, previous, endings, expected);
    }
    return expected;
}

}  // namespace chika::bench
