#include "graph/thread_tasks.hpp"

#include <chika/profiler/detail/names.hpp>

#include "sweep.hpp"

#include <unordered_map>

namespace chika::trace::detail {
namespace {

// Something that a thread did at one moment.
struct Action {
    int64_t timeNs;
    Step::Then what;
    uint32_t object = kNone;
};

bool IsFollowed(const ThreadLink& link, Purpose purpose) {
    return purpose == Purpose::Timing || (purpose == Purpose::Races && !link.isInferred);
}

std::vector<std::vector<Action>> ActionsByThread(const Trace& trace, TimeRange range, Purpose purpose) {
    std::vector<std::vector<Action>> actions(trace.threads.size());
    const auto add = [&](ThreadIndex thread, Action action) {
        if (thread != kNone && range.Contains(action.timeNs)) actions[thread].push_back(action);
    };
    // Actions with equal times keep the order in which they are added here.
    for (const int64_t timeNs : trace.frameEnds) add(trace.frameThread, {timeNs, Step::Then::EndFrame});
    for (const int64_t timeNs : trace.frameMarks) add(trace.frameThread, {timeNs, Step::Then::BeginFrame});
    for (JobIndex index = 0; index < trace.jobs.size(); ++index) {
        const Job& job = trace.jobs[index];
        // It is a matter of chance which thread submits a graph node, so the submission is left out. Progress starts
        // the node once the graph's run and the node's prerequisites allow.
        if (purpose == Purpose::Timing && job.isGraphNode && IsSubmittedForRun(trace, index)) continue;
        if (job.kind != JobKind::Counter) add(job.submitThread, {job.submitNs, Step::Then::Submit, index});
    }
    for (const auto& [timeNs, counter, thread] : trace.signals) {
        // A signal that comes well after the counter has ended was surplus, and is ignored.
        if (trace.jobs[counter].kind != JobKind::Counter || timeNs - kClockSlackNs <= trace.jobs[counter].finishNs)
            add(thread, {timeNs, Step::Then::Signal, counter});
    }
    for (uint32_t index = 0; index < trace.lockHolds.size(); ++index) {
        const LockHold& hold = trace.lockHolds[index];
        add(hold.thread, {hold.range.startNs, Step::Then::Lock, index});
        add(hold.releaseThread, {hold.range.endNs, Step::Then::Unlock, index});
    }
    for (uint32_t index = 0; index < trace.links.size(); ++index) {
        const ThreadLink& link = trace.links[index];
        if (!IsFollowed(link, purpose)) continue;
        add(link.signaller, {link.signalNs, Step::Then::HandOver, index});
        add(link.waiter, {link.wait.endNs, Step::Then::Await, index});
    }
    for (uint32_t index = 0; purpose == Purpose::Races && index < trace.accesses.size(); ++index) {
        const Access& access = trace.accesses[index];
        // All the names past the profiler's limit share one text, though they stand for different data.
        if (trace.names[access.resource] != profiler::detail::kOverflowNameText)
            add(access.thread, {access.timeNs, Step::Then::Access, index});
    }
    for (std::vector<Action>& list : actions) {
        std::stable_sort(list.begin(), list.end(),
                         [](const Action& a, const Action& b) { return a.timeNs < b.timeNs; });
    }
    return actions;
}

bool IsWait(const Slice& slice) {
    return slice.kind == SliceKind::Wait || slice.kind == SliceKind::LockWait;
}

// Assigns one thread's time and actions to the tasks that ran on it.
class TaskBuilder {
public:
    TaskBuilder(const Trace& trace, ThreadIndex thread, std::span<const Action> actions, WorkGraph& graph)
        : m_trace(trace),
          m_thread(thread),
          m_actions(actions),
          m_links(trace.LinksOf(thread)),
          m_forRaces(graph.purpose == Purpose::Races),
          m_graph(graph) {}

    void Build(TimeRange range) {
        m_startNs = range.startNs;
        m_servesOthers = m_graph.purpose == Purpose::Timing && m_trace.threads[m_thread].role == ThreadRole::Other &&
                         m_thread != m_trace.frameThread &&
                         std::ranges::count(m_trace.links, m_thread, &ThreadLink::signaller) > 0;
        m_running = {AddTask(kNone, kNone, range.startNs)};
        Sweep(
            m_trace, m_thread, range, [&](SliceIndex index) { Enter(index); },
            [&](SliceIndex index) { Leave(index, range); },
            [&](TimeRange stretch, SliceIndex innermost) { Pass(stretch, innermost); });
        for (const Action& action : m_actions) Do(action);
        // Nothing that was recorded depends on what the thread did last.
        if (Step& last = CurrentStep(); last.then == Step::Then::Nothing && last.workNs == 0) last.outsideNs = 0;
    }

private:
    bool IsTask(const Slice& slice) const {
        return slice.kind == SliceKind::Job ||
               (m_forRaces && slice.destroysCaptures && m_trace.jobs[slice.job].kind != JobKind::Counter);
    }

    void Enter(SliceIndex index) {
        const Slice& slice = m_trace.slices[index];
        if (IsWait(slice)) ++m_openWaits;
        m_parksInWait = false;
        if (!IsTask(slice)) return;
        // On a coarse clock, what came just before the job has the time of its start.
        for (; !m_actions.empty() && m_actions[0].timeNs <= slice.startNs; m_actions = m_actions.subspan(1)) {
            const Action& action = m_actions[0];
            if (action.what == Step::Then::Submit && m_trace.jobs[action.object].scheduledBy == slice.job) break;
            Do(action);
        }
        if (m_trace.jobs[slice.job].kind == JobKind::Counter) {
            m_graph.takesPart[slice.job] = true;
            return Do({slice.startNs, Step::Then::Submit, slice.job});
        }
        const auto earlier = m_parked.extract(slice.resumes);
        m_running.push_back(earlier ? earlier.mapped() : AddTask(slice.job, index, slice.startNs));
        m_pumping.erase(m_running.back());
        m_parkedOwnParts.erase(m_running.back());
    }

    void Leave(SliceIndex index, TimeRange range) {
        const Slice& slice = m_trace.slices[index];
        const bool ended = !slice.parked && !slice.cutEnd && slice.endNs <= range.endNs;
        // If an action lies exactly at the end of the recording or the range, it belongs to the slice that was open
        // there.
        if (slice.cutEnd || slice.endNs > range.endNs) {
            for (; !m_actions.empty() && m_actions[0].timeNs <= slice.endNs; m_actions = m_actions.subspan(1))
                Do(m_actions[0]);
        }
        if (IsWait(slice)) --m_openWaits;
        if (slice.kind == SliceKind::Wait && ended) {
            Do({slice.endNs, slice.job == kNone ? Step::Then::WaitForAll : Step::Then::Wait, slice.job});
            CurrentStep().foundEnded = slice.job != kNone && m_trace.jobs[slice.job].finishNs != kNoTime &&
                                       m_trace.jobs[slice.job].finishNs <= slice.startNs;
        }
        m_parksInWait |= slice.parked && IsWait(slice);
        if (!IsTask(slice) || m_trace.jobs[slice.job].kind == JobKind::Counter) return;
        const TaskIndex task = m_running.back();
        m_running.pop_back();
        if (slice.parked) m_parked[index] = task;
        if (slice.parked && IsPartOfOwnCall(m_trace.jobs[slice.job])) m_parkedOwnParts.insert(task);
        if (slice.parked && m_forRaces && !std::exchange(m_parksInWait, true)) m_pumping.insert(task);
        // Cancel destroys the captures before it returns.
        if (ended && slice.destroysCaptures && m_cancelled.contains(slice.job))
            Do({slice.endNs, Step::Then::Follow, task});
        const JobTarget target = m_trace.jobs[slice.job].target;
        if (ended && !slice.neverRan && (target == JobTarget::MainThread || target == JobTarget::AttachedThread))
            EndPumped(slice, task);
    }

    // A blocking call such as ParallelInvoke, made outside any job, runs some of its parts on the calling thread with
    // no wait slice around them.
    bool IsPartOfOwnCall(const Job& job) const {
        return (job.isFork || job.hasAutoGrain) && job.target != JobTarget::MainThread && job.scheduledBy == kNone &&
               job.submitThread == m_thread && m_running.size() == 1 && m_openWaits == 0;
    }

    // The code that pumps continues only after the pumped jobs have returned, although their children may still be
    // running.
    void EndPumped(const Slice& slice, TaskIndex task) {
        if (m_trace.threads[m_thread].role == ThreadRole::Worker) return;
        const bool byThread = m_running.size() == 1 && m_openWaits == 0 && m_parkedOwnParts.empty();
        if (byThread && m_forRaces) Do({slice.endNs, Step::Then::Follow, task});
        if (byThread && !m_forRaces && m_trace.jobs[slice.job].finishNs == slice.endNs) {
            Do({slice.endNs, Step::Then::Wait, slice.job});
            CurrentStep().isPump = true;
        }
        if (m_pumping.empty()) return;
        m_running.push_back(*m_pumping.rbegin());
        Do({slice.endNs, Step::Then::Follow, task});
        m_running.pop_back();
    }

    void Pass(TimeRange stretch, SliceIndex innermost) {
        for (; !m_actions.empty() && m_actions[0].timeNs < stretch.endNs; m_actions = m_actions.subspan(1)) {
            const Action& action = m_actions[0];
            Spend({std::exchange(stretch.startNs, action.timeNs), action.timeNs}, innermost);
            Do(action);
        }
        Spend(stretch, innermost);
    }

    // The time in which the thread waited for a hand-over is left out, since the graph has the hand-over itself.
    void Spend(TimeRange stretch, SliceIndex innermost) {
        for (; !m_links.empty() && m_links[0].wait.startNs < stretch.endNs; m_links = m_links.subspan(1)) {
            const ThreadLink& link = m_links[0];
            if (m_graph.purpose != Purpose::Timing || link.signalNs < m_startNs) continue;
            const TimeRange waited = link.wait.Within(stretch);
            SpendAll({std::exchange(stretch.startNs, waited.endNs), waited.startNs}, innermost);
            if (link.wait.endNs > stretch.endNs) break;
        }
        SpendAll(stretch, innermost);
    }

    void SpendAll(TimeRange stretch, SliceIndex innermost) {
        // Between jobs, one of the scheduler's threads only looks for work.
        const bool hasOwnCode =
            m_trace.threads[m_thread].role <= ThreadRole::Main || m_graph.purpose != Purpose::Timing;
        if (innermost == kNone && !hasOwnCode) return;
        const Slice* slice = innermost == kNone ? nullptr : &m_trace.slices[innermost];
        // Time in an await counts for the code around it, like any other blocked time.
        while (slice != nullptr && slice->kind == SliceKind::Await) {
            innermost = slice->enclosing;
            slice = innermost == kNone ? nullptr : &m_trace.slices[innermost];
        }
        if (slice == nullptr ? m_inPause : !IsWork(*slice) || slice->neverRan) return;
        int64_t ns = 0;
        SplitByCpuState(m_trace.threads[m_thread], stretch, [&](TimeRange part, CpuState state) {
            const bool isIdle = state == CpuState::Blocked && slice == nullptr && m_servesOthers;
            if (state != CpuState::Preempted && !isIdle) ns += part.DurationNs();
            if (state == CpuState::Blocked && slice != nullptr) m_graph.otherBlockedNs += part.DurationNs();
        });
        if (ns == 0) return;
        if (slice == nullptr) {
            StepToAddTo(CurrentStep().workNs == 0, stretch.endNs).outsideNs += ns;
            return;
        }
        const JobIndex job = m_graph.tasks[m_running.back()].job;
        const NameIndex name = job == kNone ? slice->name : m_trace.jobs[job].name;
        Step& step = StepToAddTo(CurrentStep().workNs == 0 || CurrentStep().name == name, stretch.endNs);
        if (step.slice == kNone) step.slice = innermost;
        step.name = name;
        step.workNs += ns;
    }

    void Do(const Action& action) {
        if (action.what == Step::Then::BeginFrame || action.what == Step::Then::EndFrame) {
            m_inPause = action.what == Step::Then::EndFrame;
        }
        if (action.what == Step::Then::Signal && m_graph.cancelledByCall[action.object])
            m_cancelled.insert(action.object);
        Step& step = StepToAddTo(true, action.timeNs);
        step.then = action.what;
        step.object = action.object;
    }

    Step& CurrentStep() { return m_graph.steps[m_graph.tasks[m_running.back()].lastStep]; }

    Step& StepToAddTo(bool fitsCurrent, int64_t atNs) {
        if (!fitsCurrent || CurrentStep().then != Step::Then::Nothing) {
            const auto added = static_cast<StepIndex>(m_graph.steps.size());
            const NameIndex name = CurrentStep().name;
            CurrentStep().next = added;
            m_graph.tasks[m_running.back()].lastStep = added;
            m_graph.steps.push_back({.name = name});
        }
        CurrentStep().atNs = atNs;
        return CurrentStep();
    }

    TaskIndex AddTask(JobIndex job, SliceIndex slice, int64_t atNs) {
        const auto step = static_cast<StepIndex>(m_graph.steps.size());
        m_graph.steps.push_back({.atNs = atNs, .name = job == kNone ? 0 : m_trace.jobs[job].name, .slice = slice});
        m_graph.tasks.push_back({job, m_thread, step, step, slice != kNone && m_trace.slices[slice].destroysCaptures});
        return static_cast<TaskIndex>(m_graph.tasks.size() - 1);
    }

    const Trace& m_trace;
    const ThreadIndex m_thread;
    std::span<const Action> m_actions;    // those still to come
    std::span<const ThreadLink> m_links;  // those that have not ended
    int64_t m_startNs = 0;
    // True if another thread waits for this one. If this one is then blocked outside any scope, it is assumed to be
    // idle and waiting for work.
    bool m_servesOthers = false;
    const bool m_forRaces;
    WorkGraph& m_graph;
    std::vector<TaskIndex> m_running;  // the innermost last
    std::unordered_map<SliceIndex, TaskIndex> m_parked;
    std::set<TaskIndex> m_pumping;  // parked, but in no wait
    std::set<TaskIndex> m_parkedOwnParts;
    std::set<JobIndex> m_cancelled;
    bool m_parksInWait = false;
    uint32_t m_openWaits = 0;
    bool m_inPause = false;
};

}  // namespace

void AddTasksOfThreads(const Trace& trace, TimeRange range, WorkGraph& graph) {
    const std::vector<std::vector<Action>> actions = ActionsByThread(trace, range, graph.purpose);
    for (ThreadIndex thread = 0; thread < trace.threads.size(); ++thread) {
        TaskBuilder(trace, thread, actions[thread], graph).Build(range);
    }
}

}  // namespace chika::trace::detail
