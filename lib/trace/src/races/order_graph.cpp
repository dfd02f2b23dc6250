#include "races/order_graph.hpp"

#include "graph/progress.hpp"

#include <queue>

namespace chika::trace::detail {
namespace {

// Runs the work graph in the recorded order of time, so that nodes that are near in time are near in the list.
class OrderBuilder final : Progress::Listener {
public:
    OrderBuilder(const Trace& trace, const WorkGraph& graph, TimeRange range)
        : m_trace(trace),
          m_graph(graph),
          m_range(range),
          m_progress(trace, graph, *this),
          m_tasks(graph.tasks.size()),
          m_jobs(trace.jobs.size()),
          m_keptAcrossWaits(HoldsKeptAcrossWaits(trace, graph)) {}

    OrderGraph Build() && {
        HoldLocksFromTheStart();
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
        bool followsUnknown = false;
    };
    struct JobState {
        NodeIndex start = kNone;
        NodeIndex end = kNone;
        uint32_t heldLocks = kNone;  // by its maker, who waits before releasing them
        bool hasEnded = false;
    };

    // What such a job needs, and whose parent it is, went unrecorded.
    bool IsUnknown(JobIndex job) const {
        return m_trace.jobs[job].submitUnknown || m_trace.jobs[job].submitNs < m_range.startNs;
    }

    // Any thread, and any job from before the record, may be the one that holds these.
    void HoldLocksFromTheStart() {
        for (uint32_t index = 0; index < m_trace.lockHolds.size(); ++index) {
            const LockHold& hold = m_trace.lockHolds[index];
            const bool takenUnseen = hold.thread == kNone || hold.range.startNs < m_range.startNs;
            if (takenUnseen && hold.range.endNs >= m_range.startNs) m_heldAtStart = WithHold(m_heldAtStart, index);
        }
    }

    // Starting and joining a thread are not recorded, so the main thread is taken to have done both.
    void StartThread(TaskIndex task) {
        const Thread& thread = m_trace.threads[m_graph.tasks[task].thread];
        if (m_mainTask == kNone || thread.role == ThreadRole::Main) m_mainTask = task;
        m_tasks[task].heldLocks = m_heldAtStart;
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

    void OnReady(JobIndex job) override {
        std::vector<NodeIndex> before{m_jobs[job].start};
        bool followsUnknown = IsUnknown(job);
        for (const JobIndex prerequisite : m_trace.prerequisites[job]) {
            if (!HeldBack(m_trace, prerequisite, job)) continue;
            before.push_back(m_jobs[prerequisite].end);
            followsUnknown |=
                IsUnknown(prerequisite) || (m_graph.takesPart[prerequisite] && !m_jobs[prerequisite].hasEnded);
        }
        m_jobs[job].start = Join(std::move(before));
        for (const TaskIndex task : m_graph.tasksOfJob[job]) {
            m_tasks[task] = {m_jobs[job].start, IsUnknown(job) ? m_heldAtStart : m_jobs[job].heldLocks, kNone,
                             followsUnknown};
            Queue(task);
        }
    }

    void OnResume(TaskIndex task) override { Queue(task); }

    void OnEnd(JobIndex job) override {
        std::vector<NodeIndex> before;
        for (const TaskIndex task : m_graph.tasksOfJob[job]) before.push_back(m_tasks[task].position);
        if (before.empty()) before.push_back(m_jobs[job].start);
        for (const JobIndex child : m_trace.children[job]) before.push_back(m_jobs[child].end);
        m_jobs[job].end = Join(std::move(before));
        m_jobs[job].hasEnded = true;
    }

    void Advance(TaskIndex task) {
        TaskState& state = m_tasks[task];
        if (std::exchange(state.followsUnknown, false)) FollowAll(state);
        if (state.awaited != kNone) PassWait(state, std::exchange(state.awaited, kNone));
        if (const StepIndex current = m_progress.CurrentStep(task); current != kNone) Do(m_graph.steps[current], state);
        const Progress::Next next = m_progress.FinishStep(task);
        if (next == Progress::Next::Step) Queue(task);
        if (next == Progress::Next::Ended && m_graph.tasks[task].job != kNone && state.position != kNone)
            m_ended.push_back(state.position);
    }

    void Do(const Step& step, TaskState& state) {
        switch (step.then) {
            case Step::Then::Submit:
            case Step::Then::Signal: {
                JobState& job = m_jobs[step.object];
                job.start = Join({job.start, (step.onBehalfOf == kNone ? state : m_tasks[step.onBehalfOf]).position});
                job.heldLocks = StillHeld(state.heldLocks, step.atNs, true);
                // Whoever waits for a counter from before the record follows all that has ended, so this must be in
                // that.
                if (IsUnknown(step.object) && job.start != kNone) m_ended.push_back(job.start);
                return;
            }
            case Step::Then::Wait:
                // Progress does not block on a job that has ended, and may then end this task at once.
                if (m_jobs[step.object].hasEnded || !m_graph.takesPart[step.object])
                    return PassWait(state, step.object);
                state.awaited = step.object;
                return;
            case Step::Then::WaitForAll: return FollowAll(state);
            case Step::Then::Lock:
                state.heldLocks = WithHold(StillHeld(state.heldLocks, step.atNs, false), step.object);
                return;
            case Step::Then::Access:
                state.heldLocks = StillHeld(state.heldLocks, step.atNs, false);
                m_order.nodes.push_back({static_cast<uint32_t>(m_order.edges.size()), step.object, state.heldLocks});
                if (state.position != kNone) m_order.edges.push_back(state.position);
                state.position = static_cast<NodeIndex>(m_order.nodes.size() - 1);
                return;
            default: return;
        }
    }

    void PassWait(TaskState& state, JobIndex job) {
        if (IsUnknown(job) || !m_jobs[job].hasEnded) FollowAll(state);
        state.position = Join({state.position, m_jobs[job].end});
    }

    void FollowAll(TaskState& state) {
        m_ended = {Join(std::move(m_ended))};
        state.position = Join({state.position, m_ended[0]});
    }

    uint32_t WithHold(uint32_t list, uint32_t hold) {
        m_order.heldLocks.push_back({hold, list});
        return static_cast<uint32_t>(m_order.heldLocks.size() - 1);
    }

    // The list without the holds that are over, and for a new job also without those that will not wait for it.
    uint32_t StillHeld(uint32_t list, int64_t nowNs, bool forNewJob) {
        constexpr size_t kMostHeld = 256;
        std::vector<uint32_t> kept;
        size_t count = 0;
        for (uint32_t each = list; each != kNone && count < kMostHeld; each = m_order.heldLocks[each].next, ++count) {
            const uint32_t hold = m_order.heldLocks[each].hold;
            if (m_trace.lockHolds[hold].range.endNs >= nowNs && (!forNewJob || m_keptAcrossWaits[hold]))
                kept.push_back(hold);
        }
        if (kept.size() == count) return list;
        list = kNone;
        for (const uint32_t hold : kept) list = WithHold(list, hold);
        return list;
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
    const TimeRange m_range;
    Progress m_progress;
    std::vector<TaskState> m_tasks;
    std::vector<JobState> m_jobs;
    const std::vector<bool> m_keptAcrossWaits;
    using Entry = std::tuple<int64_t, Due, TaskIndex>;
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> m_due;
    std::vector<NodeIndex> m_ended;  // together after every job that has ended
    TaskIndex m_mainTask = kNone;
    uint32_t m_heldAtStart = kNone;
    OrderGraph m_order;
};

}  // namespace

OrderGraph BuildOrderGraph(const Trace& trace, TimeRange range) {
    const WorkGraph graph = BuildWorkGraph(trace, range, WithAccesses::Yes);
    return OrderBuilder(trace, graph, range).Build();
}

}  // namespace chika::trace::detail
