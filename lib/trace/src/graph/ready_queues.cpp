#include "graph/ready_queues.hpp"

namespace chika::trace::detail {

ReadyQueues::ReadyQueues(const Trace& trace, const WorkGraph& graph, uint32_t poolSize, size_t threads)
    : m_graph(graph), m_poolSize(poolSize), m_unclaimed(trace.jobs.size()), m_local(threads), m_isVictim(threads) {
    m_placements.reserve(trace.jobs.size());
    for (const Job& job : trace.jobs) m_placements.push_back({job.target, job.priority});
    for (const auto& [job, placement] : graph.placements) m_placements[job] = {placement.first, placement.second};
}

void ReadyQueues::Push(JobIndex index, uint32_t thread) {
    const Placement job = m_placements[index];
    const auto tasks = static_cast<uint32_t>(m_graph.tasksOfJob[index].size());
    if (tasks == 0) return;
    m_unclaimed[index] = tasks;
    if (MainMayRun(job)) m_tasksForMain += tasks;
    if (WorkersMayRun(job)) m_tasksForWorkers += tasks;

    if (job.target == JobTarget::MainThread) return m_mainThread.push_back(index);
    if (job.priority == JobPriority::Low) return m_low.push_back(index);
    if (job.target == JobTarget::WorkerOnly) return m_workerOnly.push_back(index);
    if (job.priority == JobPriority::High) return m_high.push_back(index);
    PushLocal(index, thread);
}

TaskIndex ReadyQueues::Claim(JobIndex index, uint32_t thread) {
    if (index == kNone || m_unclaimed[index] == 0 || thread >= m_poolSize) return kNone;
    const Placement job = m_placements[index];
    if (!(thread == 0 ? MainMayRun(job) : WorkersMayRun(job))) return kNone;
    if (MainMayRun(job)) --m_tasksForMain;
    if (WorkersMayRun(job)) --m_tasksForWorkers;
    const std::span<const TaskIndex> tasks = m_graph.tasksOfJob[index];
    return tasks[tasks.size() - m_unclaimed[index]--];
}

ReadyQueues::Taken ReadyQueues::Take(uint32_t thread) {
    if (thread >= m_poolSize) return {};
    const bool actsAsWorker = thread != 0 || m_poolSize == 1;
    TaskIndex task = thread == 0 ? TakeOldest(m_mainThread, thread) : kNone;
    if (task == kNone) task = TakeNewest(m_high, thread);
    if (task == kNone) task = TakeNewest(m_local[thread], thread);
    if (task == kNone && actsAsWorker) task = TakeOldest(m_workerOnly, thread);
    if (task != kNone) return {task, false};
    if (task = Steal(thread); task != kNone) return {task, true};
    return {actsAsWorker ? TakeOldest(m_low, thread) : kNone, false};
}

bool ReadyQueues::MainMayRun(Placement job) const {
    if (m_poolSize == 1 || job.target == JobTarget::MainThread) return true;
    return job.target == JobTarget::AnyWorker && job.priority != JobPriority::Low;
}

TaskIndex ReadyQueues::TakeNewest(Queue& queue, uint32_t thread) {
    while (!queue.empty() && m_unclaimed[queue.back()] == 0) queue.pop_back();
    return queue.empty() ? kNone : Claim(queue.back(), thread);
}

TaskIndex ReadyQueues::TakeOldest(Queue& queue, uint32_t thread) {
    while (!queue.empty() && m_unclaimed[queue.front()] == 0) queue.pop_front();
    return queue.empty() ? kNone : Claim(queue.front(), thread);
}

// Runs the victim's oldest job, and moves some more to the thief's own queue.
TaskIndex ReadyQueues::Steal(uint32_t thief) {
    constexpr size_t kMostAtOnce = 16;
    while (!m_victims.empty()) {
        const uint32_t victim = m_victims.front();
        m_victims.pop_front();
        Queue& queue = m_local[victim];
        const TaskIndex task = TakeOldest(queue, thief);
        if (task == kNone) {
            m_isVictim[victim] = false;
            continue;
        }
        m_victims.push_back(victim);
        for (size_t more = std::min(queue.size() / 2, kMostAtOnce); more > 0; --more) {
            PushLocal(queue.front(), thief);
            queue.pop_front();
        }
        return task;
    }
    return kNone;
}

void ReadyQueues::PushLocal(JobIndex job, uint32_t thread) {
    m_local[thread].push_back(job);
    if (!m_isVictim[thread]) m_victims.push_back(thread);
    m_isVictim[thread] = true;
}

}  // namespace chika::trace::detail
