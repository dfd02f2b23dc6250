#include "graph/critical_path.hpp"

#include "graph/progress.hpp"

#include <queue>

namespace chika::trace::detail {
namespace {

// Runs the graph with a thread for every task and a scheduler that costs nothing. Each step then starts the moment
// that the last thing it needs has ended, and following those back from the end gives the critical path.
class UnlimitedRun final : Progress::Listener {
public:
    UnlimitedRun(const Trace& trace, const WorkGraph& graph)
        : m_graph(graph),
          m_knowsAllWaits(trace.fromProfiler),
          m_progress(trace, graph, *this),
          m_links(graph.steps.size()) {
        for (TaskIndex task = 0; task < graph.tasks.size(); ++task) {
            if (graph.tasks[task].job == kNone) Proceed(task);
        }
        m_progress.Start();
        do {
            while (!m_running.empty()) FinishNext();
        } while (m_progress.BreakCycle());
    }

    std::vector<PathStep> PathTo(ThreadIndex endThread) const {
        std::vector<PathStep> path;
        TaskIndex laterTask = kNone;
        for (StepIndex index = LastStep(endThread); index != kNone; index = m_links[index].cause) {
            const Step& step = m_graph.steps[index];
            const TaskIndex task = m_links[index].task;
            const JobIndex job = m_graph.tasks[task].job;
            if (step.slice == kNone) continue;
            if (std::exchange(laterTask, task) != task || path.back().name != step.name)
                path.push_back({job, step.name});
            path.back().slice = step.slice;
            path.back().workNs += step.workNs;
        }
        std::reverse(path.begin(), path.end());
        return path;
    }

private:
    struct Link {
        StepIndex cause = kNone;
        TaskIndex task = kNone;
    };
    using Finish = std::pair<int64_t, TaskIndex>;

    void OnReady(JobIndex job) override {
        for (const TaskIndex task : m_graph.tasksOfJob[job]) Proceed(task);
    }

    void OnResume(TaskIndex task) override { Proceed(task); }

    void Proceed(TaskIndex task) {
        const StepIndex step = m_progress.CurrentStep(task);
        if (step != kNone) m_links[step] = {m_latest, task};
        m_running.emplace(m_nowNs + (step == kNone ? 0 : m_graph.steps[step].workNs), task);
        if (step == kNone) m_resumedBy[task] = m_latest;
    }

    void FinishNext() {
        const auto [timeNs, task] = m_running.top();
        m_running.pop();
        m_nowNs = timeNs;
        const StepIndex step = m_progress.CurrentStep(task);
        m_latest = step != kNone ? step : m_resumedBy.extract(task).mapped();
        const Progress::Next next = m_progress.FinishStep(task);
        if (next == Progress::Next::Step) Proceed(task);

        const Task& about = m_graph.tasks[task];
        if (about.job != kNone) return;
        // Our own captures show all that a thread waits for, so its path ends with it even if it waits for nothing.
        if (m_knowsAllWaits || (step != kNone && m_graph.steps[step].then == Step::Then::Wait))
            m_endOfWaitingThread.emplace(about.thread, kNone);
        if (const auto end = m_endOfWaitingThread.find(about.thread); end != m_endOfWaitingThread.end()) {
            end->second = m_latest;
        }
    }

    StepIndex LastStep(ThreadIndex endThread) const {
        const auto end = m_endOfWaitingThread.find(endThread);
        return end == m_endOfWaitingThread.end() ? m_latest : end->second;
    }

    const WorkGraph& m_graph;
    const bool m_knowsAllWaits;
    Progress m_progress;
    std::vector<Link> m_links;  // for each step
    std::priority_queue<Finish, std::vector<Finish>, std::greater<>> m_running;
    std::map<TaskIndex, StepIndex> m_resumedBy;  // for tasks that end with a wait
    std::map<ThreadIndex, StepIndex> m_endOfWaitingThread;
    int64_t m_nowNs = 0;
    StepIndex m_latest = kNone;  // the step that finished last
};

}  // namespace

std::vector<PathStep> FindCriticalPath(const Trace& trace, const WorkGraph& graph, ThreadIndex endThread) {
    return UnlimitedRun(trace, graph).PathTo(endThread);
}

}  // namespace chika::trace::detail
