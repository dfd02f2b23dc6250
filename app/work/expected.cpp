#include "work/expected.hpp"

namespace chika::bench {
namespace {

struct Ending {
    uint64_t token = 0;
    bool failed = false;
};

Tally TallyOf(const PlanStep& step, const Vertex& vertex, uint32_t tasks, uint64_t token) {
    if (!vertex.IsGroup()) return {tasks, token};
    const uint32_t first = LeavesOnlyLastToken(vertex) ? tasks - 1 : 0;
    if (step.settings.autoGrain) return {tasks - first, RangeToken(token, first, tasks)};
    Tally tally;
    for (uint32_t task = first; task < tasks; ++task) {
        ++tally.runs;
        tally.sum += TaskToken(token, task);
    }
    return tally;
}

void ExpectStep(const Plan& plan, const PlanStep& step, uint32_t frame, std::vector<Ending>& endings,
                Expected& expected) {
    Tally& total = expected.tallies.emplace_back();
    for (uint32_t index = step.firstVertex; index < step.endVertex; ++index) {
        endings[index] = {};
        if (!step.StartsIn(frame)) continue;
        const Vertex& vertex = plan.vertices[index];
        const uint32_t tasks = vertex.IsGroup() ? step.tasks : vertex.kind == VertexKind::Job;
        expected.work.tasks += tasks;

        Ending input;
        for (const uint32_t prerequisite : plan.PrerequisitesOf(vertex)) {
            input.token += endings[prerequisite].token;
            input.failed |= endings[prerequisite].failed;
        }
        if (input.failed && vertex.traits.failurePolicy != FailurePolicy::RunAnyway) {
            expected.work.skippedTasks += tasks;
            endings[index].failed = true;
            continue;
        }
        const Tally tally = TallyOf(step, vertex, tasks, VertexToken(vertex, frame, input.token));
        expected.amounts.back()[static_cast<size_t>(vertex.kernel)] +=
            vertex.IsGroup() ? step.totalAmount : vertex.amount;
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
    for (uint32_t frame = 0; frame < plan.frames; ++frame) {
        expected.amounts.emplace_back();
        for (const PlanStep& step : plan.steps) ExpectStep(plan, step, frame, endings, expected);
    }
    return expected;
}

}  // namespace chika::bench
