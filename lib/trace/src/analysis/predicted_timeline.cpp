// A simulated run as a trace, so that it can be drawn like a recorded one.
#include <chika/trace/analysis.hpp>
#include <chika/trace/detail/assemble.hpp>
#include <chika/trace/detail/text.hpp>

#include "graph/simulation.hpp"
#include "graph/what_if.hpp"

namespace chika::trace {
namespace detail {
namespace {

class TimelineBuilder {
public:
    TimelineBuilder(const Trace& recorded, const WorkGraph& graph, uint32_t poolSize, int64_t startNs)
        : m_recorded(recorded),
          m_graph(graph),
          m_poolSize(poolSize),
          m_startNs(startNs),
          m_jobs(recorded.jobs.size(), kNone) {
        m_trace.names = recorded.names;
        m_trace.fromProfiler = true;
        m_trace.frameBudgetNs = recorded.frameBudgetNs;
        for (uint32_t thread = 0; thread < poolSize; ++thread) ThreadOf(thread);
    }

    void Add(const SimulatedStep& simulated) {
        const Step& step = m_graph.steps[simulated.step];
        const TimeRange range{m_startNs + simulated.range.startNs, m_startNs + simulated.range.endNs};
        if (step.then == Step::Then::BeginFrame || step.then == Step::Then::EndFrame) {
            (step.then == Step::Then::BeginFrame ? m_trace.frameMarks : m_trace.frameEnds).push_back(range.endNs);
            m_trace.frameThread = ThreadOf(simulated.thread);
            if (m_recorded.frameNumbers.contains(step.atNs))
                m_trace.frameNumbers[range.endNs] = m_recorded.frameNumbers.at(step.atNs);
        }
        if (range.DurationNs() == 0) return;
        // The steps of one task that follow each other without a break are one slice.
        auto& [lastTask, lastSlice] = m_latest.try_emplace(simulated.thread, kNone, 0).first->second;
        if (lastTask == simulated.task && m_trace.slices[lastSlice].endNs == range.startNs &&
            m_trace.slices[lastSlice].name == step.name) {
            m_trace.slices[lastSlice].endNs = range.endNs;
            return;
        }
        const Task& task = m_graph.tasks[simulated.task];
        const SliceIndex first = m_graph.steps[task.firstStep].slice;
        std::tie(lastTask, lastSlice) = std::pair(simulated.task, m_trace.slices.size());
        m_trace.slices.push_back({.startNs = range.startNs,
                                  .endNs = range.endNs,
                                  .name = step.name,
                                  .thread = ThreadOf(simulated.thread),
                                  .job = task.job == kNone ? kNone : JobOf(task.job),
                                  .chunk = first == kNone ? kNone : m_recorded.slices[first].chunk,
                                  .kind = task.job == kNone ? SliceKind::Scope : SliceKind::Job});
    }

    Trace Finish() && {
        std::vector<Dependency> dependencies;
        for (JobIndex job = 0; job < m_jobs.size(); ++job) {
            if (m_jobs[job] == kNone) continue;
            if (const JobIndex parent = m_recorded.jobs[job].parent; parent != kNone)
                m_trace.jobs[m_jobs[job]].parent = m_jobs[parent];
            for (const JobIndex before : m_recorded.prerequisites[job]) {
                const bool isDropped =
                    m_graph.dropped.contains({m_recorded.jobs[before].name, m_recorded.jobs[job].name});
                if (m_jobs[before] != kNone && !isDropped) dependencies.push_back({m_jobs[before], m_jobs[job]});
            }
        }
        ArrangeSlices(m_trace);
        LinkJobs(m_trace, std::move(dependencies));
        return std::move(m_trace);
    }

private:
    ThreadIndex ThreadOf(uint32_t simulated) {
        const auto [entry, isNew] = m_threads.try_emplace(simulated, m_trace.threads.size());
        if (!isNew) return entry->second;
        Thread& thread = m_trace.threads.emplace_back();
        thread.id = simulated;
        if (simulated < m_poolSize) {
            thread.name = simulated == 0 ? "Main" : "Worker " + std::to_string(simulated);
            thread.role = simulated == 0 ? ThreadRole::Main : ThreadRole::Worker;
        } else if (const size_t recorded = simulated - m_poolSize; recorded < m_recorded.threads.size()) {
            thread.name = m_recorded.threads[recorded].name;
        } else {
            thread.name = "Extra thread " + std::to_string(recorded - m_recorded.threads.size() + 1);
            thread.role = ThreadRole::Background;
        }
        return entry->second;
    }

    JobIndex JobOf(JobIndex recorded) {
        if (m_jobs[recorded] != kNone) return m_jobs[recorded];
        const Job& job = m_recorded.jobs[recorded];
        m_trace.jobs.push_back(
            {.name = job.name, .number = job.number, .kind = job.kind, .target = job.target, .priority = job.priority});
        return m_jobs[recorded] = static_cast<JobIndex>(m_trace.jobs.size() - 1);
    }

    const Trace& m_recorded;
    const WorkGraph& m_graph;
    const uint32_t m_poolSize;
    const int64_t m_startNs;
    Trace m_trace;
    std::vector<JobIndex> m_jobs;  // by the recorded job
    // By the simulated thread.
    std::map<uint32_t, ThreadIndex> m_threads;
    std::map<uint32_t, std::pair<TaskIndex, size_t>> m_latest;  // its last task, and the slice of that
};

}  // namespace
}  // namespace detail

Trace PredictTimeline(const Trace& trace, uint32_t threads, const PredictOptions& options) {
    if (threads == 0 || threads > kMaximumPredictedThreads)
        throw TraceError("a prediction needs from 1 to " + detail::FormatCount(kMaximumPredictedThreads, "thread"));
    const detail::WorkGraph graph = detail::GraphToPredict(trace, options);
    std::vector<detail::SimulatedStep> steps;
    detail::Simulate(trace, graph, {{threads}}, options.costs, &steps);
    detail::TimelineBuilder builder(trace, graph, threads, options.range.value_or(DefaultRange(trace)).startNs);
    for (const detail::SimulatedStep& step : steps) builder.Add(step);
    return std::move(builder).Finish();
}

}  // namespace chika::trace
