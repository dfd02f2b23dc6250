#include <chika/trace/analysis.hpp>
#include <chika/trace/detail/text.hpp>
#include <chika/trace/frames.hpp>
#include <chika/trace/predict.hpp>

#include "graph/progress.hpp"
#include "graph/ready_queues.hpp"

#include <cmath>
#include <queue>

namespace chika::trace {
namespace detail {
namespace {

// Runs the graph on a model of the scheduler, one event at a time. Thread numbers are those of ReadyQueues; the code
// that each recorded thread ran outside jobs gets a thread of its own, but for the main thread's.
class Simulation final : Progress::Listener {
public:
    Simulation(const Trace& trace, const WorkGraph& graph, uint32_t poolSize, const SchedulerCosts& costs)
        : m_trace(trace),
          m_graph(graph),
          m_costs(costs),
          m_poolSize(poolSize),
          m_threads(poolSize + trace.threads.size()),
          m_home(graph.tasks.size()),
          m_progress(trace, graph, *this),
          m_queues(trace, graph, poolSize, m_threads.size()) {}

    Prediction Run() && {
        StartThreads();
        m_progress.Start();
        do {
            for (WakeThreadsForQueuedWork(); !m_events.empty(); WakeThreadsForQueuedWork()) HandleNextEvent();
        } while (m_progress.BreakCycle());
        return {m_poolSize, m_endNs, m_endNs - m_pausedNs, PercentilesOf(std::move(m_framesNs)).p50Ns};
    }

private:
    enum class State : uint8_t { Idle, Waking, Running };

    struct SimulatedThread {
        State state = State::Idle;
        bool listedIdle = false;
        TaskIndex task = kNone;
        JobIndex preferredJob = kNone;  // awaited, or the loop that it is working on
        int64_t idleSinceNs = 0;
        std::vector<TaskIndex> resumable;
    };
    using Event = std::pair<int64_t, uint32_t>;  // when a thread finishes its step, or has woken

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
        const StepIndex step = m_progress.CurrentStep(thread.task);
        if (step != kNone) NoteFrameEdge(m_graph.steps[step].then);
        switch (m_progress.FinishStep(thread.task)) {
            case Progress::Next::Step: return RunStep(m_current, thread.task, 0);
            case Progress::Next::Blocked: thread.preferredJob = m_graph.steps[step].job; break;
            case Progress::Next::Ended: thread.preferredJob = m_graph.tasks[thread.task].job;
        }
        FindWork(m_current);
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
        if (const StepIndex current = m_progress.CurrentStep(task); current != kNone) {
            const Step& step = m_graph.steps[current];
            endNs += step.outsideNs + step.workNs;
            const bool paced = step.then == Step::Then::BeginFrame && m_frameStartNs != kNoTime;
            if (paced) endNs = std::max(endNs, m_frameStartNs + m_graph.framePeriodNs);
        }
        m_events.emplace(std::min(endNs, kLatestNs), index);
    }

    void NoteFrameEdge(Step::Then then) {
        if (then != Step::Then::BeginFrame && then != Step::Then::EndFrame) return;
        if (m_inFrame) m_framesNs.push_back(m_nowNs - m_frameStartNs);
        m_inFrame = then == Step::Then::BeginFrame;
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
        for (; m_wakingWorkers < m_queues.TasksForWorkers() && !m_idleWorkers.empty(); m_idleWorkers.pop_back()) {
            m_threads[m_idleWorkers.back()].listedIdle = false;
            Wake(m_idleWorkers.back());
        }
    }

    void OnReady(JobIndex job) override { m_queues.Push(job, m_current); }

    // A parked stack resumes on the thread that parked it.
    void OnResume(TaskIndex task) override {
        m_threads[m_home[task]].resumable.push_back(task);
        Wake(m_home[task]);
    }

    bool IsWorker(uint32_t index) const { return index != 0 && index < m_poolSize; }

    // Times stop here, so that no sum overflows.
    static constexpr int64_t kLatestNs = INT64_MAX / 4;

    const Trace& m_trace;
    const WorkGraph& m_graph;
    const SchedulerCosts& m_costs;
    const uint32_t m_poolSize;
    std::vector<SimulatedThread> m_threads;
    std::vector<uint32_t> m_home;  // for each task
    Progress m_progress;
    ReadyQueues m_queues;
    std::priority_queue<Event, std::vector<Event>, std::greater<>> m_events;
    std::vector<uint32_t> m_idleWorkers;  // the latest last; some may have been woken since
    uint64_t m_wakingWorkers = 0;
    uint32_t m_current = 0;
    int64_t m_nowNs = 0;
    int64_t m_endNs = 0;
    int64_t m_frameStartNs = kNoTime;
    int64_t m_pauseStartNs = kNoTime;
    int64_t m_pausedNs = 0;
    bool m_inFrame = false;
    std::vector<int64_t> m_framesNs;
};

void ApplySpeedup(const Trace& trace, const Speedup& speedup, WorkGraph& graph) {
    if (!(speedup.factor >= 0.001)) throw TraceError("the speedup of \"" + speedup.name + "\" must be at least 0.001");
    const auto name = std::find(trace.names.begin(), trace.names.end(), speedup.name) - trace.names.begin();
    bool found = false;
    for (Step& step : graph.steps) {
        if (static_cast<ptrdiff_t>(step.name) != name || step.slice == kNone) continue;
        step.workNs = std::llround(std::min(static_cast<double>(step.workNs) / speedup.factor, 2e18));
        found = true;
    }
    if (!found) throw TraceError("no job, or scope outside jobs, is named \"" + speedup.name + "\" in this range");
}

}  // namespace
}  // namespace detail

std::vector<Prediction> Predict(const Trace& trace, std::span<const uint32_t> threadCounts,
                                const PredictOptions& options) {
    const TimeRange range = options.range.value_or(DefaultRange(trace));
    const bool isOneFrame = std::ranges::count(Frames(trace), range) != 0;
    detail::WorkGraph graph = detail::BuildWorkGraph(trace, range);
    for (const Speedup& speedup : options.speedups) detail::ApplySpeedup(trace, speedup, graph);
    std::vector<Prediction> predictions;
    for (const uint32_t threads : threadCounts) {
        if (threads == 0 || threads > kMaximumPredictedThreads) {
            throw TraceError("a prediction needs from 1 to " + detail::FormatCount(kMaximumPredictedThreads, "thread"));
        }
        Prediction& added = predictions.emplace_back(detail::Simulation(trace, graph, threads, options.costs).Run());
        // Background jobs may outlast the frame.
        if (isOneFrame && added.frameNs != 0) added.wallNs = added.busyNs = added.frameNs;
    }
    return predictions;
}

}  // namespace chika::trace
