#include "races/order_graph.hpp"

#include "graph/progress.hpp"
#include "races/held_locks.hpp"

#include <queue>

namespace chika::trace::detail {
namespace {

// Runs the work graph in the recorded order of time, so that nodes that are near in time are near in the list.
//
// Work that was scheduled before the recording began is called "old". Its dependencies are missing, a wait that had
// already begun leaves no event, and a job that was already running looks like its thread's own code. To avoid false
// races, anything that may have waited for old work is ordered after all old work so far.
class OrderBuilder final : Progress::Listener {
public:
    OrderBuilder(const Trace& trace, const WorkGraph& graph, TimeRange range)
        : m_trace(trace),
          m_graph(graph),
          m_certain{range.startNs + (range.startNs > 0 ? kClockSlackNs : 0),
                    range.endNs - (range.endNs < trace.durationNs ? kClockSlackNs : 0)},
          m_progress(trace, graph, *this),
          m_tasks(graph.tasks.size()),
          m_jobs(trace.jobs.size()),
          m_locks(trace, graph, m_certain.startNs, m_order) {}

    OrderGraph Build() && {
        for (TaskIndex task = 0; task < m_tasks.size(); ++task) {
            if (m_graph.tasks[task].job == kNone) StartThread(task);
        }
        m_progress.Start();
        do {
            while (!m_due.empty()) {
                const auto [timeNs, what, task] = m_due.top();
                m_due.pop();
                what == Due::Step ? Advance(task) : OrderAgainstMain(task, what);
            }
        } while (m_progress.BreakCycle());
        return std::move(m_order);
    }

private:
    using NodeIndex = uint32_t;
    enum class Due : uint8_t { Birth, Step, Exit };

    struct TaskState {
        NodeIndex position = kNone;  // what its next access comes after
        uint32_t heldLocks = kNone;
        JobIndex awaited = kNone;
        uint32_t awaitedLink = kNone;
        NodeIndex oldFollowed = kNone;
        bool startsAfterOld = false;
        bool hasEnded = false;
    };
    struct JobState {
        NodeIndex start = kNone;
        NodeIndex end = kNone;
        uint32_t heldLocks = kNone;  // held by the code that scheduled it, which waits before releasing them
        bool hasEnded = false;
    };

    bool IsOld(JobIndex job) const {
        return m_trace.jobs[job].submitUnknown || m_trace.jobs[job].submitNs < m_certain.startNs;
    }

    // A worker runs nothing but jobs, so what looks like its own code must be an old job.
    bool RunsOldWork(const Task& task) const {
        return task.job != kNone ? IsOld(task.job) : m_trace.threads[task.thread].role == ThreadRole::Worker;
    }

    // Each job system has a main thread, but only one is the program's main thread. The longest-lived thread that is
    // not a worker ranks highest.
    std::pair<int64_t, bool> RankAsMain(TaskIndex task) const {
        const Thread& thread = m_trace.threads[m_graph.tasks[task].thread];
        return {thread.role == ThreadRole::Worker ? -1 : thread.life.DurationNs(), thread.role == ThreadRole::Main};
    }

    // Starting and joining a thread are not recorded, so the main thread is taken to have done both.
    void StartThread(TaskIndex task) {
        const Thread& thread = m_trace.threads[m_graph.tasks[task].thread];
        if (m_mainTask == kNone || RankAsMain(task) > RankAsMain(m_mainTask)) m_mainTask = task;
        if (thread.role == ThreadRole::Main) m_mainThreads.push_back({task, kNone});
        m_tasks[task].heldLocks = m_locks.FromTheStart();
        if (thread.role != ThreadRole::Worker && thread.life.startNs > 0)
            m_due.emplace(thread.life.startNs, Due::Birth, task);
        if (thread.role != ThreadRole::Worker && thread.life.endNs < m_trace.durationNs)
            m_due.emplace(thread.life.endNs, Due::Exit, task);
        Queue(task);
    }

    void OrderAgainstMain(TaskIndex task, Due what) {
        m_tasks[what == Due::Birth ? task : m_mainTask].position =
            Join({m_tasks[task].position, m_tasks[m_mainTask].position});
    }

    void Queue(TaskIndex task) {
        const StepIndex step = m_progress.CurrentStep(task);
        m_due.emplace(step == kNone ? kNoTime : m_graph.steps[step].atNs, Due::Step, task);
    }

    uint32_t LocksAround(JobIndex job) const { return IsOld(job) ? m_locks.FromTheStart() : m_jobs[job].heldLocks; }

    void OnReady(JobIndex job) override {
        std::vector<NodeIndex> before{m_jobs[job].start};
        bool startsAfterOld = false;
        for (const JobIndex prerequisite : m_trace.prerequisites[job]) {
            if (!HeldBack(m_trace, m_graph, prerequisite, job)) continue;
            const bool onlyTask = m_progress.NeedsOnlyTask(job, prerequisite);
            before.push_back(onlyTask ? m_tasks[m_graph.tasksOfJob[prerequisite][0]].position : EndOf(prerequisite));
            startsAfterOld |= IsOld(prerequisite);
        }
        m_jobs[job].start = Join(std::move(before));
        for (const TaskIndex task : m_graph.tasksOfJob[job]) {
            m_tasks[task] = {
                .position = m_jobs[job].start, .heldLocks = LocksAround(job), .startsAfterOld = startsAfterOld};
            Queue(task);
        }
    }

    void OnResume(TaskIndex task) override {
        const uint32_t link = std::exchange(m_tasks[task].awaitedLink, kNone);
        link != kNone ? PassHandOver(task, link) : PassWait(task, m_tasks[task].awaited);
        Queue(task);
    }

    void OnDestroy(JobIndex job, uint32_t number) override {
        const TaskIndex task = m_graph.destructionsOfJob[job][number];
        m_tasks[task] = {.position = AfterDestructions(job, number), .heldLocks = LocksAround(job)};
        Queue(task);
    }

    void OnEnd(JobIndex job) override {
        const NodeIndex end = m_jobs[job].end = AfterDestructions(job, m_graph.destructionsOfJob[job].size());
        m_jobs[job].hasEnded = true;
        if (end != kNone) m_ended.push_back(end);
        if (IsOld(job)) m_old = Join({m_old, end});
    }

    // After the job's tasks, its children, and that many of its destructions.
    NodeIndex AfterDestructions(JobIndex job, size_t count) {
        if (count != 0) return m_tasks[m_graph.destructionsOfJob[job][count - 1]].position;
        std::vector<NodeIndex> before;
        for (const TaskIndex task : m_graph.tasksOfJob[job]) before.push_back(m_tasks[task].position);
        if (before.empty()) before.push_back(m_jobs[job].start);
        for (const JobIndex child : m_trace.children[job]) before.push_back(m_jobs[child].end);
        return Join(std::move(before));
    }

    void Advance(TaskIndex task) {
        TaskState& state = m_tasks[task];
        if (std::exchange(state.startsAfterOld, false)) FollowOld(state);
        if (const StepIndex current = m_progress.CurrentStep(task); current != kNone) {
            const Step& step = m_graph.steps[current];
            if (step.then == Step::Then::Follow && !m_tasks[step.object].hasEnded) {
                m_followers.emplace(step.object, task);
                return;
            }
            Do(step, task);
        }
        const Progress::Next next = m_progress.FinishStep(task);
        if (next == Progress::Next::Step) Queue(task);
        if (next != Progress::Next::Ended) return;
        state.hasEnded = true;
        while (const auto follower = m_followers.extract(task)) Queue(follower.mapped());
    }

    void Do(const Step& step, TaskIndex task) {
        TaskState& state = m_tasks[task];
        if (step.then == Step::Then::Nothing) return;
        if (step.then == Step::Then::Submit && IsSubmittedForRun(m_trace, step.object)) return SubmitLaterNode(step);
        if (RunsOldWork(m_graph.tasks[task])) {
            FollowOld(state);
        } else if (m_graph.tasks[task].job == kNone) {
            FollowOldAsIs(state);
        }
        switch (step.then) {
            case Step::Then::Submit:
            case Step::Then::Signal: Spawn(step, state); break;
            case Step::Then::Wait:
                state.awaited = step.object;
                state.awaitedLink = kNone;
                // Progress does not block on a job that has ended.
                if (m_jobs[step.object].hasEnded || !m_graph.takesPart[step.object]) PassWait(task, step.object);
                break;
            case Step::Then::HandOver: m_handedOver[step.object] = state.position; break;
            case Step::Then::Await:
                state.awaitedLink = step.object;
                PassHandOver(task, step.object);
                break;
            case Step::Then::WaitForAll:
                FollowOld(state);
                state.position = Join({state.position, AllEnded()});
                break;
            case Step::Then::Follow: state.position = Join({state.position, m_tasks[step.object].position}); break;
            case Step::Then::Lock:
                state.heldLocks = m_locks.With(m_locks.StillHeld(state.heldLocks, step.atNs), step.object);
                break;
            case Step::Then::Unlock:
                if (step.atNs <= m_certain.endNs) m_locks.Release(step.object, state.position);
                break;
            case Step::Then::Access:
                if (step.atNs <= m_certain.endNs) AddAccess(step, state);
                break;
            default: break;
        }
        if (RunsOldWork(m_graph.tasks[task])) m_old = state.oldFollowed = state.position;
    }

    void AddAccess(const Step& step, TaskState& state) {
        state.heldLocks = m_locks.StillHeld(state.heldLocks, step.atNs);
        m_order.nodes.push_back({static_cast<uint32_t>(m_order.edges.size()), step.object, state.heldLocks});
        if (state.position != kNone) m_order.edges.push_back(state.position);
        state.position = static_cast<NodeIndex>(m_order.nodes.size() - 1);
        m_locks.NoteAccess(state.position);
    }

    // The scheduler submits such a node on behalf of the graph's run, from whatever code happens to be running. So the
    // node is ordered after the start of the run, and not after that code.
    void SubmitLaterNode(const Step& step) {
        const JobIndex run = m_trace.jobs[step.object].parent;
        TaskState scheduler{.position = m_jobs[run].start, .heldLocks = LocksAround(run)};
        // The trace has no edge from an old node to this one.
        if (IsOld(run)) FollowOld(scheduler);
        Spawn(step, scheduler);
    }

    void Spawn(const Step& step, const TaskState& maker) {
        JobState& job = m_jobs[step.object];
        job.start = Join({job.start, maker.position});
        if (m_trace.jobs[step.object].kind != JobKind::Counter)
            job.heldLocks = m_locks.Inherit(maker.heldLocks, step.atNs, job.heldLocks);
        if (IsOld(step.object)) m_old = Join({m_old, maker.position});
    }

    void PassHandOver(TaskIndex task, uint32_t link) {
        const auto signal = m_handedOver.find(link);
        if (signal != m_handedOver.end()) m_tasks[task].position = Join({m_tasks[task].position, signal->second});
    }

    void PassWait(TaskIndex task, JobIndex job) {
        TaskState& state = m_tasks[task];
        const bool isOld = RunsOldWork(m_graph.tasks[task]);
        if (isOld || IsOld(job)) FollowOld(state);
        state.position = Join({state.position, EndOf(job)});
        if (isOld) m_old = state.oldFollowed = state.position;
    }

    // The job may not have ended if a damaged trace has a cycle, or if the job lies outside the range.
    NodeIndex EndOf(JobIndex job) { return m_jobs[job].hasEnded ? m_jobs[job].end : IsOld(job) ? kNone : AllEnded(); }

    NodeIndex AllEnded() {
        m_ended = {Join(std::move(m_ended))};
        return m_ended[0];
    }

    // What looks like a main thread's own code may be an old job.
    void FollowOld(TaskState& state) {
        for (auto& [task, included] : m_mainThreads) {
            const NodeIndex position = m_tasks[task].position;
            if (std::exchange(included, position) != position) m_old = Join({m_old, position});
        }
        FollowOldAsIs(state);
    }

    void FollowOldAsIs(TaskState& state) {
        if (std::exchange(state.oldFollowed, m_old) != m_old) state.position = Join({state.position, m_old});
    }

    NodeIndex Join(std::vector<NodeIndex> before) {
        std::erase(before, kNone);
        before.erase(std::unique(before.begin(), before.end()), before.end());
        if (before.size() <= 1) return before.empty() ? kNone : before[0];
        m_order.nodes.push_back({static_cast<uint32_t>(m_order.edges.size())});
        m_order.edges.insert(m_order.edges.end(), before.begin(), before.end());
        return static_cast<NodeIndex>(m_order.nodes.size() - 1);
    }

    const Trace& m_trace;
    const WorkGraph& m_graph;
    // Accesses outside this range are so close to a loss that the events which order them may be missing.
    const TimeRange m_certain;
    Progress m_progress;
    std::vector<TaskState> m_tasks;
    std::vector<JobState> m_jobs;
    using Entry = std::tuple<int64_t, Due, TaskIndex>;
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> m_due;
    std::vector<NodeIndex> m_ended;                              // together, these come after every job that has ended
    std::multimap<TaskIndex, TaskIndex> m_followers;             // by the unfinished task that they wait to follow
    NodeIndex m_old = kNone;                                     // after all old work so far
    std::vector<std::pair<TaskIndex, NodeIndex>> m_mainThreads;  // each with its last position joined into m_old
    std::map<uint32_t, NodeIndex> m_handedOver;                  // by link
    TaskIndex m_mainTask = kNone;
    OrderGraph m_order;
    HeldLocks m_locks;
};

}  // namespace

OrderGraph BuildOrderGraph(const Trace& trace, TimeRange range) {
    const WorkGraph graph = BuildRecordedGraph(trace, range, Purpose::Races);
    return OrderBuilder(trace, graph, range).Build();
}

}  // namespace chika::trace::detail
