#include "work/queue_waits.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "support/platform/clocks.hpp"

namespace chika::bench {

QueueWaits::QueueWaits(const Plan& plan) : m_plan(plan), m_firstTask{0} {
    for (const Vertex& vertex : plan.vertices) {
        m_firstTask.push_back(m_firstTask.back() + plan.TasksOf(vertex));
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

void QueueWaits::Stamp(uint32_t frame, uint32_t vertex, uint32_t task, double Times::* moment) {
    if (Times* times = Of(frame, vertex, task)) times->*moment = NowNs();
}

void QueueWaits::OnFrameBegin(uint32_t frame) {
    BeginFrame(frame, NowNs());
}

void QueueWaits::OnSubmit(uint32_t frame, uint32_t vertex, uint32_t task) {
    Stamp(frame, vertex, task, &Times::submitted);
}

void QueueWaits::OnStart(uint32_t frame, uint32_t vertex, uint32_t task) {
    Stamp(frame, vertex, task, &Times::started);
}

void QueueWaits::OnEnd(uint32_t frame, uint32_t vertex, uint32_t task, uint32_t /*count*/) {
    Stamp(frame, vertex, task, &Times::ended);
}

void QueueWaits::MoveTo(std::vector<double>& waitsNs) {
    std::vector<double> previousEnds(m_plan.vertices.size());
    std::vector<double> threadsFreeAt(m_plan.threads.size());
    for (uint32_t frame = 0; frame < m_frameStarts.size(); ++frame) {
        std::vector<double> ends(m_plan.vertices.size());
        for (const PlanStep& step : m_plan.steps) {
            if (!step.StartsIn(frame)) continue;
            // One of the program's own threads submits a step only after its previous step has ended.
            const auto thread = step.settings.thread;
            const double submittedNs = std::max(m_frameStarts[frame], thread ? threadsFreeAt[*thread] : 0);
            for (uint32_t index = step.firstVertex; index < step.endVertex; ++index) {
                const Vertex& vertex = m_plan.vertices[index];
                double readyNs = submittedNs;
                for (const uint32_t before : m_plan.PrerequisitesOf(vertex)) readyNs = std::max(readyNs, ends[before]);
                for (const uint32_t before : m_plan.PreviousPrerequisitesOf(vertex, frame)) {
                    readyNs = std::max(readyNs, previousEnds[before]);
                }
                ends[index] = AddVertex(frame, index, readyNs, waitsNs);
                if (thread) threadsFreeAt[*thread] = std::max(threadsFreeAt[*thread], ends[index]);
            }
        }
        previousEnds = std::move(ends);
    }
    std::ranges::fill(m_times, Times{});
}

double QueueWaits::AddVertex(uint32_t frame, uint32_t index, double readyNs, std::vector<double>& waitsNs) {
    const VertexKind kind = m_plan.vertices[index].kind;
    double endNs = readyNs;  // a skipped job ends as soon as it is ready
    double firstStartNs = INFINITY;
    for (const Times& task : std::span(Of(frame, index, 0), m_firstTask[index + 1] - m_firstTask[index])) {
        if (task.started == 0) continue;
        endNs = std::max(endNs, task.ended);
        firstStartNs = std::min(firstStartNs, task.started);
        if (kind == VertexKind::Burst) waitsNs.push_back(task.started - std::max(readyNs, task.submitted));
    }
    const bool counts = kind != VertexKind::Burst && kind != VertexKind::Join;
    // The wait can be negative after a failure: a job that runs anyway may start before the prerequisites of a
    // cancelled job have ended.
    if (counts && std::isfinite(firstStartNs)) waitsNs.push_back(std::max(firstStartNs - readyNs, 0.0));
    return endNs;
}

}  // namespace chika::bench
