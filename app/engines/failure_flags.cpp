#include "engines/failure_flags.hpp"

#include <algorithm>

namespace chika::bench {

FailureFlags::FailureFlags(Workload& workload)
    : m_workload(workload), m_plan(workload.GetPlan()), m_failed(m_plan.vertices.size()) {}

bool FailureFlags::IsSkipped(uint32_t frame, const Vertex& vertex) const {
    if (!m_plan.hasFailures || vertex.traits.failurePolicy == FailurePolicy::RunAnyway) return false;
    return std::ranges::any_of(m_plan.PrerequisitesOf(vertex), [&](uint32_t before) {
        const Vertex& earlier = m_plan.vertices[before];
        return m_failed[before] && m_plan.steps[earlier.step].StartsIn(frame) && m_plan.FailureReaches(earlier, vertex);
    });
}

void FailureFlags::RunJob(uint32_t frame, uint32_t vertex) {
    bool failed = IsSkipped(frame, m_plan.vertices[vertex]);
    try {
        if (!failed) m_workload.RunJob(frame, vertex);
    } catch (const PlannedFailure&) {
        failed = true;
    }
    if (m_failed[vertex] != failed) m_failed[vertex] = failed;
}

bool FailureFlags::BeginGroup(uint32_t frame, uint32_t vertex) {
    if (!m_plan.hasFailures) return true;
    const bool skipped = IsSkipped(frame, m_plan.vertices[vertex]);
    m_failed[vertex] = skipped;
    return !skipped;
}

void FailureFlags::RunTask(uint32_t frame, uint32_t vertex, uint32_t task) {
    try {
        m_workload.RunTask(frame, vertex, task);
    } catch (const PlannedFailure&) {
        m_failed[vertex] = m_plan.vertices[vertex].PassesOnFailure();
    }
}

void FailureFlags::RunWhole(uint32_t frame, uint32_t vertex) {
    if (!m_plan.vertices[vertex].IsGroup()) return RunJob(frame, vertex);
    if (!BeginGroup(frame, vertex)) return;
    const Group& group = m_plan.GroupOf(m_plan.vertices[vertex]);
    if (group.autoGrain) return RunItems(frame, vertex, 0, group.tasks);
    for (uint32_t task = 0; task < group.tasks; ++task) RunTask(frame, vertex, task);
}

void FailureFlags::RunItems(uint32_t frame, uint32_t vertex, uint32_t begin, uint32_t end) {
    try {
        m_workload.RunItems(frame, vertex, begin, end);
    } catch (const PlannedFailure&) {
        m_failed[vertex] = true;
    }
}

}  // namespace chika::bench
