#include "work/queue_waits.hpp"

#include <algorithm>
#include <cmath>
#include <span>

namespace chika::bench {

QueueWaits::QueueWaits(const Plan& plan) : m_plan(plan), m_firstTask{0} {
    for (const Vertex& vertex : plan.vertices) {
        m_firstTask.push_back(m_firstTask.back() + (vertex.IsGroup() ? plan.steps[vertex.step].tasks : 1));
    }
    m_frameStarts.resize(std::min<uint64_t>(plan.frames, kMostTasks / m_firstTask.back()));
    m_times.resize(m_frameStarts.size() * m_firstTask.back());
}

void QueueWaits::BeginFrame(uint32_t frame, double nowNs) {
    if (frame < m_frameStarts.size()) m_frameStarts[frame] = nowNs;
}

QueueWaits::Times* QueueWaits::Of(uint32_t frame, uint32_t vertex, uint32_t task) {
    return frame < m_frameStarts.size() ? &m_times[frame * m_firstTask.back() + m_firstTask[vertex] + task] : nullptr;
}

void QueueWaits::MoveTo(std::vector<double>& waitsNs) {
    for (uint32_t frame = 0; frame < m_frameStarts.size(); ++frame) AddFrame(frame, waitsNs);
    std::ranges::fill(m_times, Times{});
}

void QueueWaits::AddFrame(uint32_t frame, std::vector<double>& waitsNs) {
    std::vector<double> ends(m_plan.vertices.size());
    for (uint32_t index = 0; index < ends.size(); ++index) {
        const Vertex& vertex = m_plan.vertices[index];
        if (!m_plan.steps[vertex.step].StartsIn(frame)) continue;
        double ready = m_frameStarts[frame];
        for (const uint32_t earlier : m_plan.PrerequisitesOf(vertex)) ready = std::max(ready, ends[earlier]);

        ends[index] = ready;  // a skipped job ends as soon as it is ready
        double firstStart = INFINITY;
        for (const Times& task : std::span(Of(frame, index, 0), m_firstTask[index + 1] - m_firstTask[index])) {
            if (task.started == 0) continue;
            ends[index] = std::max(ends[index], task.ended);
            firstStart = std::min(firstStart, task.started);
            if (vertex.kind == VertexKind::Burst) waitsNs.push_back(task.started - std::max(ready, task.submitted));
        }
        const bool counts = vertex.kind != VertexKind::Burst && vertex.kind != VertexKind::Join;
        // After a failure, a job that runs anyway need not wait for the prerequisites of one that was cancelled.
        if (counts && std::isfinite(firstStart)) waitsNs.push_back(std::max(firstStart - ready, 0.0));
    }
}

}  // namespace chika::bench
