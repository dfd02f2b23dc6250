#include "graph/ready_queues.hpp"

#include "graph/what_if.hpp"

namespace chika::trace::detail {
namespace {

// Returns, for each job that is part of a graph, the length of the critical path that starts with it.
std::vector<int64_t> LongestPaths(const Trace& trace, const WorkGraph& graph, uint32_t threads) {
    // The scheduler does not rank a job whose path is shorter than the time that it takes to hand work to other
    // threads.
    constexpr int64_t kShortestRankedPathNs = 20'000;
    std::vector<int64_t> pathsNs(trace.jobs.size());
    if (trace.prerequisites.ItemCount() == 0) return pathsNs;
    std::vector<JobIndex> latestFirst;
    for (JobIndex job = 0; job < trace.jobs.size(); ++job) {
        if (!graph.tasksOfJob[job].empty()) latestFirst.push_back(job);
    }
    std::ranges::stable_sort(latestFirst, std::greater(), [&](JobIndex job) { return trace.StartNs(trace.jobs[job]); });
    std::vector<int64_t> familyNs(trace.jobs.size());
    for (const JobIndex job : latestFirst) {
        int64_t longestNs = 0;
        for (const TaskIndex task : graph.tasksOfJob[job]) {
            longestNs = std::max(longestNs, WorkOf(graph, task));
            familyNs[job] += WorkOf(graph, task);
        }
        if (trace.jobs[job].parent != kNone) familyNs[trace.jobs[job].parent] += familyNs[job];
        int64_t afterNs = 0;
        for (const JobIndex dependent : trace.dependents[job]) afterNs = std::max(afterNs, pathsNs[dependent]);
        pathsNs[job] = std::max(longestNs, familyNs[job] / threads) + afterNs;
    }
    for (const JobIndex job : latestFirst) {
        const bool isInGraph =
            trace.jobs[job].isGraphNode || !trace.dependents[job].empty() || !trace.prerequisites[job].empty();
        if (!isInGraph || pathsNs[job] < kShortestRankedPathNs) pathsNs[job] = 0;
    }
    return pathsNs;
}

}  // namespace

ReadyQueues::ReadyQueues(const Trace& trace, const WorkGraph& graph, uint32_t poolSize, uint32_t firstExtra,
                         size_t threads)
    : m_graph(graph),
      m_poolSize(poolSize),
      m_firstExtra(firstExtra),
      m_isAttached(trace.threads.size()),
      m_pathsNs(LongestPaths(trace, graph, poolSize)),
      m_unclaimed(trace.jobs.size()),
      m_local(threads),
      m_isVictim(threads) {
    for (const Task& task : graph.tasks) {
        if (task.job != kNone && trace.fromProfiler && trace.threads[task.thread].role == ThreadRole::Other &&
            trace.jobs[task.job].kind != JobKind::Counter)
            m_isAttached[task.thread] = true;
    }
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
    if (IsExtra(job)) m_tasksForExtraThreads += tasks;

    if (IsExtra(job)) return m_extra.push_back(index);
    if (job.target == JobTarget::MainThread) return m_mainThread.push_back(index);
    if (job.priority == JobPriority::Low) return m_low.push_back(index);
    if (job.target == JobTarget::WorkerOnly) return m_workerOnly.push_back(index);
    if (job.priority == JobPriority::High) return m_high.push_back(index);
    if (m_pathsNs[index] != 0) return m_ranked.emplace(m_pathsNs[index], index, thread);
    PushLocal(index, thread);
}

TaskIndex ReadyQueues::Claim(JobIndex index, uint32_t thread) {
    if (index == kNone || m_unclaimed[index] == 0) return kNone;
    const Placement job = m_placements[index];
    if (!MayRun(job, thread)) return kNone;
    if (IsExtra(job)) --m_tasksForExtraThreads;
    if (MainMayRun(job)) --m_tasksForMain;
    if (WorkersMayRun(job)) --m_tasksForWorkers;
    const std::span<const TaskIndex> tasks = m_graph.tasksOfJob[index];
    return tasks[tasks.size() - m_unclaimed[index]--];
}

ReadyQueues::Taken ReadyQueues::Take(uint32_t thread) {
    if (thread >= m_poolSize) return {thread >= m_firstExtra ? TakeOldest(m_extra, thread) : kNone, false};
    const bool actsAsWorker = thread != 0 || m_poolSize == 1;
    TaskIndex task = thread == 0 ? TakeOldest(m_mainThread, thread) : kNone;
    if (task == kNone) task = TakeNewest(m_high, thread);
    if (task == kNone) task = TakeNewest(m_local[thread], thread);
    if (task == kNone && actsAsWorker) task = TakeOldest(m_workerOnly, thread);
    if (const Taken ranked = task == kNone ? TakeLongestPath(thread) : Taken{}; ranked.task != kNone) return ranked;
    if (task != kNone) return {task, false};
    if (task = Steal(thread); task != kNone) return {task, true};
    return {actsAsWorker ? TakeOldest(m_low, thread) : kNone, false};
}

ReadyQueues::Taken ReadyQueues::TakeLongestPath(uint32_t thread) {
    while (!m_ranked.empty() && m_unclaimed[std::get<1>(m_ranked.top())] == 0) m_ranked.pop();
    if (m_ranked.empty()) return {};
    const auto [pathNs, job, queuedBy] = m_ranked.top();
    return {Claim(job, thread), queuedBy != thread};
}

bool ReadyQueues::MayRun(Placement job, uint32_t thread) const {
    if (thread < m_poolSize) return thread == 0 ? MainMayRun(job) : WorkersMayRun(job);
    if (thread >= m_firstExtra) return IsExtra(job);
    return m_isAttached[thread - m_poolSize] && job.target == JobTarget::AnyWorker;
}

bool ReadyQueues::MainMayRun(Placement job) const {
    if (IsExtra(job)) return false;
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
