#include "graph/simulation.hpp"

#include <chika/trace/analysis.hpp>

#include "graph/progress.hpp"
#include "graph/ready_queues.hpp"

#include <cmath>
#include <list>
#include <numbers>
#include <queue>

namespace chika::trace::detail {
namespace {

std::vector<double> SpeedsOf(const Machine& machine) {
    std::vector<double> speeds;
    for (const CoreGroup& group : machine) speeds.insert(speeds.end(), group.count, group.speed);
    return speeds;
}

// Runs the graph on a model of the scheduler, one event at a time. Thread numbers are those of ReadyQueues. The code
// that each recorded thread ran outside jobs gets a thread of its own, but for the main thread's. After those come the
// threads for Background jobs and for jobs that were sent to an attached thread.
class Simulation final : Progress::Listener {
public:
    Simulation(const Trace& trace, const WorkGraph& graph, const Machine& machine, const SchedulerCosts& costs,
               std::vector<SimulatedStep>* steps)
        : m_trace(trace),
          m_graph(graph),
          m_costs(costs),
          m_steps(steps),
          m_speeds(SpeedsOf(machine)),
          m_poolSize(static_cast<uint32_t>(m_speeds.size())),
          m_firstExtra(m_poolSize + static_cast<uint32_t>(trace.threads.size())),
          m_threads(m_firstExtra + kExtraThreads),
          m_home(graph.tasks.size()),
          m_progress(trace, graph, *this),
          m_queues(trace, graph, m_poolSize, m_firstExtra, m_threads.size()),
          m_locks(trace.locks.size()) {
        FindLocksThatPark();
    }

    SimulatedRun Run() && {
        StartThreads();
        m_progress.Start();
        do {
            for (WakeThreadsForQueuedWork(); !m_events.empty(); WakeThreadsForQueuedWork()) HandleNextEvent();
        } while (FreeAwaitedLock() || m_progress.BreakCycle());
        std::vector<int64_t> framesNs;
        framesNs.reserve(m_frames.size());
        for (const auto& [startNs, ns] : m_frames) framesNs.push_back(ns);
        const auto isMissed = [&](int64_t ns) { return m_trace.frameBudgetNs > 0 && ns > m_trace.frameBudgetNs; };
        const auto missed = static_cast<uint64_t>(std::ranges::count_if(framesNs, isMissed));
        const Percentiles times = PercentilesOf(std::move(framesNs));
        // A game ends with its last frame, whatever a thread that nobody waits for still has to do.
        const int64_t endNs = m_frames.empty() ? m_endNs : m_framesEndNs;
        return {{m_poolSize, endNs, endNs - m_pausedNs, times.p50Ns, times.p99Ns, missed}, std::move(m_frames)};
    }

private:
    static constexpr uint32_t kExtraThreads = 16;

    // A thread that is blocked waits by the program's own means, and runs no other job meanwhile.
    enum class State : uint8_t { Idle, Waking, Running, Blocked };

    struct SimulatedThread {
        State state = State::Idle;
        bool listedIdle = false;
        TaskIndex task = kNone;
        JobIndex preferredJob = kNone;  // awaited, or the loop that it is working on
        int64_t idleSinceNs = 0;
        std::vector<TaskIndex> resumable;
    };
    using Event = std::pair<int64_t, uint32_t>;  // when a thread finishes its step, or has woken

    struct SimulatedLock {
        uint32_t hold = kNone;
        bool parks = false;  // its waiters give their thread to other jobs, as with a JobMutex
        std::list<TaskIndex> waiters;
    };

    void FindLocksThatPark() {
        if (m_locks.empty()) return;
        const std::vector<bool> kept = HoldsKeptAcrossWaits(m_trace, m_graph);
        m_willRelease.resize(kept.size());
        for (const Step& step : m_graph.steps) {
            if (step.then != Step::Then::Unlock) continue;
            m_willRelease[step.object] = true;
            m_locks[m_trace.lockHolds[step.object].lock].parks |= kept[step.object];
        }
        for (const Slice& slice : m_trace.slices) {
            if (slice.kind == SliceKind::LockWait && slice.parked) m_locks[slice.lock].parks = true;
        }
    }

    // As with a real mutex, a thread that is running may take it before the waiter has woken.
    bool TryLock(uint32_t hold) {
        const LockIndex index = m_trace.lockHolds[hold].lock;
        SimulatedLock& lock = m_locks[index];
        if (m_trace.locks[index] == m_graph.freeLock || !m_willRelease[hold]) return true;
        if (lock.hold == kNone) {
            lock.hold = hold;
            return true;
        }
        lock.waiters.push_back(m_threads[m_current].task);
        m_awaitedLocks.push_back(index);
        if (lock.parks) FindWork(m_current);
        return false;
    }

    // Real wake-ups vary in length, so these do too, evenly from half to one and a half times the usual cost. If all
    // were equal, a waiter could fall in step with a loop that takes the lock, and find it held every time.
    int64_t NextLockWakeNs() {
        const double share = std::exchange(m_lockWakePhase, std::fmod(m_lockWakePhase + std::numbers::phi, 1.0));
        return std::llround(static_cast<double>(m_costs.wakeNs) * (0.5 + share));
    }

    void Unlock(SimulatedLock& lock) {
        lock.hold = kNone;
        if (lock.waiters.empty()) return;
        const TaskIndex task = lock.waiters.front();
        lock.waiters.pop_front();
        if (!lock.parks) return m_events.emplace(std::min(m_nowNs + NextLockWakeNs(), kLatestNs), m_home[task]);
        m_retriesLock.insert(task);
        OnResume(task);
    }

    // Another order than the recorded one may deadlock.
    bool FreeAwaitedLock() {
        while (!m_awaitedLocks.empty() && m_locks[m_awaitedLocks.back()].waiters.empty()) m_awaitedLocks.pop_back();
        if (m_awaitedLocks.empty()) return false;
        Unlock(m_locks[m_awaitedLocks.back()]);
        return true;
    }

    void StartThreads() {
        for (uint32_t worker = m_poolSize - 1; worker > 0; --worker) GoIdle(worker);
        for (TaskIndex task = 0; task < m_graph.tasks.size(); ++task) {
            const Task& about = m_graph.tasks[task];
            if (about.job != kNone) continue;
            const bool isMain =
                m_trace.threads[about.thread].role == ThreadRole::Main && m_threads[0].state == State::Idle;
            RunStep(isMain ? 0 : m_poolSize + about.thread, task, 0);
        }
    }

    void HandleNextEvent() {
        std::tie(m_nowNs, m_current) = m_events.top();
        m_events.pop();
        SimulatedThread& thread = m_threads[m_current];
        if (thread.state == State::Waking) {
            if (IsWorker(m_current)) --m_wakingWorkers;
            return FindWork(m_current);
        }
        m_endNs = m_nowNs;
        if (m_current < m_firstExtra && BelongsToFrames(m_graph.tasks[thread.task])) m_framesEndNs = m_nowNs;
        const StepIndex step = m_progress.CurrentStep(thread.task);
        if (step != kNone && !Do(m_graph.steps[step])) return;
        switch (m_progress.FinishStep(thread.task)) {
            case Progress::Next::Step: return RunStep(m_current, thread.task, 0);
            case Progress::Next::Blocked:
                if (m_graph.steps[step].then == Step::Then::Await) {
                    thread.state = State::Blocked;
                    return;
                }
                thread.preferredJob = m_graph.steps[step].object;
                break;
            case Progress::Next::Ended: thread.preferredJob = m_graph.tasks[thread.task].job;
        }
        FindWork(m_current);
    }

    bool BelongsToFrames(const Task& task) const {
        const ThreadIndex origin = task.job == kNone ? task.thread : m_trace.jobs[task.job].submitThread;
        return origin == kNone || origin == m_trace.frameThread || m_trace.threads[origin].role != ThreadRole::Other;
    }

    // False if the task has to wait for a lock.
    bool Do(const Step& step) {
        if (step.then == Step::Then::Lock) return TryLock(step.object);
        if (step.then == Step::Then::Unlock) {
            SimulatedLock& lock = m_locks[m_trace.lockHolds[step.object].lock];
            m_willRelease[step.object] = false;
            if (lock.hold == step.object) Unlock(lock);
        }
        if (step.then == Step::Then::BeginFrame || step.then == Step::Then::EndFrame) NoteFrameEdge(step);
        return true;
    }

    void FindWork(uint32_t index) {
        SimulatedThread& thread = m_threads[index];
        if (!thread.resumable.empty()) {
            RunStep(index, thread.resumable.back(), 0);
            return thread.resumable.pop_back();
        }
        if (const TaskIndex task = m_queues.Claim(thread.preferredJob, index); task != kNone) {
            // A further chunk of a loop costs next to nothing.
            return RunStep(index, task, m_graph.tasksOfJob[thread.preferredJob][0] == task ? m_costs.jobNs : 0);
        }
        const auto [task, stolen] = m_queues.Take(index);
        if (task == kNone) return GoIdle(index);
        RunStep(index, task, m_costs.jobNs + (stolen ? m_costs.stealNs : 0));
    }

    void RunStep(uint32_t index, TaskIndex task, int64_t overheadNs) {
        m_threads[index].state = State::Running;
        m_threads[index].task = task;
        m_home[task] = index;
        int64_t endNs = m_nowNs + overheadNs;
        if (const StepIndex current = m_progress.CurrentStep(task);
            current != kNone && m_retriesLock.erase(task) == 0) {
            const Step& step = m_graph.steps[current];
            const auto scaled = [speed = m_speeds[index < m_poolSize ? index : 0]](int64_t ns) {
                return speed == 1 ? ns : std::llround(std::min(static_cast<double>(ns) / speed, 2e18));
            };
            const int64_t workStartNs = endNs + scaled(step.outsideNs);
            endNs = workStartNs + scaled(step.workNs);
            const bool paced = step.then == Step::Then::BeginFrame && m_frameStartNs != kNoTime;
            if (paced) endNs = std::max(endNs, m_frameStartNs + m_graph.framePeriodNs);
            if (m_steps != nullptr)
                m_steps->push_back({{paced ? endNs - step.workNs : workStartNs, endNs}, index, task, current});
        }
        m_events.emplace(std::min(endNs, kLatestNs), index);
    }

    void NoteFrameEdge(const Step& step) {
        if (m_inFrame) m_frames[m_recordedEdgeNs] = m_nowNs - m_frameStartNs;
        m_recordedEdgeNs = step.atNs;
        m_inFrame = step.then == Step::Then::BeginFrame;
        if (m_inFrame && m_pauseStartNs != kNoTime) m_pausedNs += m_nowNs - std::exchange(m_pauseStartNs, kNoTime);
        (m_inFrame ? m_frameStartNs : m_pauseStartNs) = m_nowNs;
    }

    void GoIdle(uint32_t index) {
        SimulatedThread& thread = m_threads[index];
        thread.state = State::Idle;
        thread.idleSinceNs = m_nowNs;
        if (IsWorker(index) && !std::exchange(thread.listedIdle, true)) m_idleWorkers.push_back(index);
    }

    void Wake(uint32_t index) {
        SimulatedThread& thread = m_threads[index];
        if (thread.state != State::Idle) return;
        thread.state = State::Waking;
        if (IsWorker(index)) ++m_wakingWorkers;
        const bool asleep = m_nowNs - thread.idleSinceNs > m_costs.searchNs;
        m_events.emplace(m_nowNs + (asleep ? m_costs.wakeNs : 0), index);
    }

    void WakeThreadsForQueuedWork() {
        if (m_queues.TasksForMain() > 0) Wake(0);
        uint64_t extra = m_queues.TasksForExtraThreads();
        for (uint32_t index = m_firstExtra; extra > 0 && index < m_threads.size(); ++index) {
            if (m_threads[index].state > State::Waking) continue;
            Wake(index);
            --extra;
        }
        for (; m_wakingWorkers < m_queues.TasksForWorkers() && !m_idleWorkers.empty(); m_idleWorkers.pop_back()) {
            m_threads[m_idleWorkers.back()].listedIdle = false;
            Wake(m_idleWorkers.back());
        }
    }

    void OnReady(JobIndex job) override { m_queues.Push(job, m_current); }

    // A parked stack resumes on the thread that parked it.
    void OnResume(TaskIndex task) override {
        const SimulatedThread& home = m_threads[m_home[task]];
        if (home.state == State::Blocked && home.task == task) return RunStep(m_home[task], task, m_costs.wakeNs);
        m_threads[m_home[task]].resumable.push_back(task);
        Wake(m_home[task]);
    }

    bool IsWorker(uint32_t index) const { return index != 0 && index < m_poolSize; }

    // Times stop here, so that no sum overflows.
    static constexpr int64_t kLatestNs = INT64_MAX / 4;

    const Trace& m_trace;
    const WorkGraph& m_graph;
    const SchedulerCosts& m_costs;
    std::vector<SimulatedStep>* const m_steps;
    const std::vector<double> m_speeds;  // for each thread of the pool
    const uint32_t m_poolSize;
    const uint32_t m_firstExtra;
    std::vector<SimulatedThread> m_threads;
    std::vector<uint32_t> m_home;  // for each task
    Progress m_progress;
    ReadyQueues m_queues;
    std::vector<SimulatedLock> m_locks;
    std::vector<bool> m_willRelease;  // for each hold: a step that is still to come releases it
    std::vector<LockIndex> m_awaitedLocks;
    double m_lockWakePhase = 0.5;
    std::set<TaskIndex> m_retriesLock;  // their step's work is done
    std::priority_queue<Event, std::vector<Event>, std::greater<>> m_events;
    std::vector<uint32_t> m_idleWorkers;  // the latest last; some may have been woken since
    uint64_t m_wakingWorkers = 0;
    uint32_t m_current = 0;
    int64_t m_nowNs = 0;
    int64_t m_endNs = 0;
    int64_t m_framesEndNs = 0;
    int64_t m_frameStartNs = kNoTime;
    int64_t m_pauseStartNs = kNoTime;
    int64_t m_pausedNs = 0;
    bool m_inFrame = false;
    int64_t m_recordedEdgeNs = 0;
    std::map<int64_t, int64_t> m_frames;
};

}  // namespace

uint32_t ThreadsIn(const Trace& trace, TimeRange range) {
    const auto runsJobs = [&, middleNs = range.startNs + range.DurationNs() / 2](const Thread& thread) {
        return trace.RunsJobs(thread) && thread.life.Contains(middleNs);
    };
    return std::clamp(static_cast<uint32_t>(std::ranges::count_if(trace.threads, runsJobs)), 1U,
                      kMaximumPredictedThreads);
}

SimulatedRun Simulate(const Trace& trace, const WorkGraph& graph, const Machine& machine, const SchedulerCosts& costs,
                      std::vector<SimulatedStep>* steps) {
    return Simulation(trace, graph, machine, costs, steps).Run();
}

}  // namespace chika::trace::detail
