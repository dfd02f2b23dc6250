#include "graph/work_graph.hpp"

#include <chika/trace/analysis.hpp>

#include "sweep.hpp"

#include <unordered_map>

namespace chika::trace::detail {
namespace {

// A frame that ran over its period is followed by a pause of next to nothing.
constexpr int64_t kShortestPauseNs = 100'000;

// Something that a thread did at one moment.
struct Action {
    int64_t timeNs;
    Step::Then what;
    uint32_t object = kNone;
};

std::vector<std::vector<Action>> ActionsByThread(const Trace& trace, TimeRange range, WithAccesses accesses) {
    std::vector<std::vector<Action>> actions(trace.threads.size());
    const auto add = [&](ThreadIndex thread, Action action) {
        if (thread != kNone && range.Contains(action.timeNs)) actions[thread].push_back(action);
    };
    // In the order that settles ties.
    for (const int64_t timeNs : trace.frameEnds) add(trace.frameThread, {timeNs, Step::Then::EndFrame});
    for (const int64_t timeNs : trace.frameMarks) add(trace.frameThread, {timeNs, Step::Then::BeginFrame});
    for (JobIndex index = 0; index < trace.jobs.size(); ++index) {
        const Job& job = trace.jobs[index];
        if (job.kind != JobKind::Counter) add(job.submitThread, {job.submitNs, Step::Then::Submit, index});
    }
    for (const auto& [timeNs, counter, thread] : trace.signals) {
        // One that comes well after the counter's end was a signal too many.
        if (timeNs - kClockSlackNs <= trace.jobs[counter].finishNs) add(thread, {timeNs, Step::Then::Signal, counter});
    }
    for (uint32_t index = 0; index < trace.lockHolds.size(); ++index) {
        const LockHold& hold = trace.lockHolds[index];
        add(hold.thread, {hold.range.startNs, Step::Then::Lock, index});
        add(hold.releaseThread, {hold.range.endNs, Step::Then::Unlock, index});
    }
    for (uint32_t index = 0; accesses == WithAccesses::Yes && index < trace.accesses.size(); ++index) {
        add(trace.accesses[index].thread, {trace.accesses[index].timeNs, Step::Then::Access, index});
    }
    for (std::vector<Action>& list : actions) {
        std::stable_sort(list.begin(), list.end(),
                         [](const Action& a, const Action& b) { return a.timeNs < b.timeNs; });
    }
    return actions;
}

int64_t FramePeriodNs(const Trace& trace, TimeRange range) {
    std::vector<int64_t> periodsNs;
    for (const int64_t endNs : trace.frameEnds) {
        const auto next = std::lower_bound(trace.frameMarks.begin(), trace.frameMarks.end(), endNs);
        if (next == trace.frameMarks.begin() || next == trace.frameMarks.end() || !range.Contains(*next)) continue;
        if (*next - endNs >= kShortestPauseNs) periodsNs.push_back(*next - *(next - 1));
    }
    return PercentilesOf(std::move(periodsNs)).p50Ns;
}

// Deals one thread's time and actions out to the tasks that ran on it.
class TaskBuilder {
public:
    TaskBuilder(const Trace& trace, ThreadIndex thread, std::span<const Action> actions, WorkGraph& graph)
        : m_trace(trace), m_thread(thread), m_actions(actions), m_graph(graph) {}

    void Build(TimeRange range) {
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
    void Enter(SliceIndex index) {
        const Slice& slice = m_trace.slices[index];
        if (slice.kind == SliceKind::Wait) ++m_openWaits;
        if (slice.kind != SliceKind::Job) return;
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
    }

    void Leave(SliceIndex index, TimeRange range) {
        const Slice& slice = m_trace.slices[index];
        const bool ended = !slice.parked && !slice.cutEnd && slice.endNs <= range.endNs;
        // Where the record or the range stops at an action, the slice that was open there did it.
        if (slice.cutEnd || slice.endNs > range.endNs) {
            for (; !m_actions.empty() && m_actions[0].timeNs <= slice.endNs; m_actions = m_actions.subspan(1))
                Do(m_actions[0]);
        }
        if (slice.kind == SliceKind::Wait) {
            --m_openWaits;
            m_justEnded = kNone;
            if (ended) Do({slice.endNs, slice.job == kNone ? Step::Then::WaitForAll : Step::Then::Wait, slice.job});
        }
        if (slice.kind != SliceKind::Job || m_trace.jobs[slice.job].kind == JobKind::Counter) return;
        if (slice.parked) m_parked[index] = m_running.back();
        const bool betweenJobs = m_openWaits > 0 || m_trace.threads[m_thread].role == ThreadRole::Worker;
        m_justEnded = betweenJobs && !slice.parked ? m_running.back() : kNone;
        m_running.pop_back();

        // The main thread's own code goes on only after a main-thread job that it pumped.
        const Job& job = m_trace.jobs[slice.job];
        const bool pumped = m_running.size() == 1 && m_openWaits == 0 && job.target == JobTarget::MainThread;
        if (pumped && ended && !slice.neverRan && job.finishNs == slice.endNs)
            Do({slice.endNs, Step::Then::Wait, slice.job});
    }

    void Pass(TimeRange stretch, SliceIndex innermost) {
        for (; !m_actions.empty() && m_actions[0].timeNs < stretch.endNs; m_actions = m_actions.subspan(1)) {
            const Action& action = m_actions[0];
            Spend({std::exchange(stretch.startNs, action.timeNs), action.timeNs}, innermost);
            Do(action);
        }
        Spend(stretch, innermost);
    }

    void Spend(TimeRange stretch, SliceIndex innermost) {
        const Slice* slice = innermost == kNone ? nullptr : &m_trace.slices[innermost];
        if (slice == nullptr ? m_inPause : !IsWork(*slice) || slice->neverRan) return;
        int64_t ns = 0;
        SplitByCpuState(m_trace.threads[m_thread], stretch, [&](TimeRange part, CpuState state) {
            if (state != CpuState::Preempted) ns += part.DurationNs();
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
        Step& step = StepToAddTo(true, action.timeNs);
        step.then = action.what;
        step.object = action.object;
        if (m_running.size() == 1) step.onBehalfOf = m_justEnded;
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
        m_graph.tasks.push_back({job, m_thread, step, step});
        return static_cast<TaskIndex>(m_graph.tasks.size() - 1);
    }

    const Trace& m_trace;
    const ThreadIndex m_thread;
    std::span<const Action> m_actions;  // those still to come
    WorkGraph& m_graph;
    std::vector<TaskIndex> m_running;  // the innermost last
    std::unordered_map<SliceIndex, TaskIndex> m_parked;
    TaskIndex m_justEnded = kNone;
    uint32_t m_openWaits = 0;
    bool m_inPause = false;
};

}  // namespace

void IndexTasks(const Trace& trace, WorkGraph& graph) {
    std::vector<IndexLists::Pair> pairs;
    for (TaskIndex task = 0; task < graph.tasks.size(); ++task) {
        const JobIndex job = graph.tasks[task].job;
        if (job == kNone) continue;
        pairs.emplace_back(job, task);
        // A parent that ran before the range is still held open by its children in it.
        for (JobIndex each = job; each != kNone && !graph.takesPart[each]; each = trace.jobs[each].parent) {
            graph.takesPart[each] = true;
        }
    }
    const auto chunkOf = [&](TaskIndex task) {
        return trace.slices[graph.steps[graph.tasks[task].firstStep].slice].chunk;
    };
    std::stable_sort(pairs.begin(), pairs.end(), [&](const IndexLists::Pair& a, const IndexLists::Pair& b) {
        return a.first != b.first ? a.first < b.first : chunkOf(a.second) < chunkOf(b.second);
    });
    graph.tasksOfJob = IndexLists(trace.jobs.size(), pairs);
}

WorkGraph BuildWorkGraph(const Trace& trace, TimeRange range, WithAccesses accesses) {
    WorkGraph graph;
    graph.takesPart.resize(trace.jobs.size());
    graph.framePeriodNs = FramePeriodNs(trace, range);
    const std::vector<std::vector<Action>> actions = ActionsByThread(trace, range, accesses);
    for (ThreadIndex thread = 0; thread < trace.threads.size(); ++thread) {
        TaskBuilder(trace, thread, actions[thread], graph).Build(range);
    }
    IndexTasks(trace, graph);
    return graph;
}

std::vector<bool> HoldsKeptAcrossWaits(const Trace& trace, const WorkGraph& graph) {
    std::vector<bool> kept(trace.lockHolds.size(), true);
    if (kept.empty()) return kept;
    std::set<uint32_t> sinceLastWait;
    for (const Task& task : graph.tasks) {
        sinceLastWait.clear();
        for (StepIndex index = task.firstStep; index != kNone; index = graph.steps[index].next) {
            const Step& step = graph.steps[index];
            if (step.then == Step::Then::Lock) sinceLastWait.insert(step.object);
            if (step.then == Step::Then::Wait) sinceLastWait.clear();
            if (step.then == Step::Then::Unlock && sinceLastWait.erase(step.object) != 0) kept[step.object] = false;
        }
    }
    return kept;
}

bool HeldBack(const Trace& trace, JobIndex producer, JobIndex consumer) {
    const SliceIndex first = trace.jobs[consumer].firstSlice;
    if (first == kNone) return false;
    // The scheduler's word counts for more than two cores' clocks.
    if (trace.fromProfiler && !trace.slices[first].neverRan) return true;
    return trace.jobs[producer].finishNs <= trace.slices[first].endNs &&
           (trace.slices[first].neverRan || trace.jobs[producer].finishNs <= trace.slices[first].startNs);
}

}  // namespace chika::trace::detail
