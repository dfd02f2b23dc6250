// docs/analysis.md states these rules for users.
#include <chika/trace/advice.hpp>
#include <chika/trace/detail/text.hpp>
#include <chika/trace/unfinished.hpp>

#include "analysis/remedies.hpp"

#include <cmath>

namespace chika::trace {
namespace detail {
namespace {

constexpr uint64_t kFewestForAverages = 50;
constexpr double kMostOverhead = 0.10;  // of the work
constexpr double kLeastBusy = 0.60;
constexpr double kMostStarved = 0.25;
constexpr double kMostStolen = 0.25;        // of the tasks
constexpr double kMostStealingCost = 0.05;  // of the work
constexpr double kLeastSpeedup = 1.15;

template <class Part, class Whole>
double Ratio(Part part, Whole whole) {
    return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

class Adviser {
public:
    Adviser(const Trace& trace, const Analysis& analysis, const SchedulerCosts& costs)
        : m_trace(trace), m_analysis(analysis), m_load(analysis.load), m_costs(costs) {}

    std::vector<Advice> All() && {
        m_advice = AdviseOnSubjects(m_trace, m_analysis, m_costs);
        if (std::ranges::count(m_advice, AdviceTopic::JobsTooFine, &Advice::topic) == 0) CheckGrain();
        if (Threads() >= 1.5) {
            CheckIdleness();
            CheckQueues();
            CheckSteals();
            CheckSpeedup();
        }
        return std::move(m_advice);
    }

private:
    void CheckGrain() {
        if (m_analysis.tasks < kFewestForAverages) return;
        const double overheadNs = CostOf(m_analysis.tasks, m_costs.jobNs);
        const double overhead = overheadNs / std::max(static_cast<double>(WorkNs()), 1.0);
        if (overhead < kMostOverhead) return;
        const NameTimes& commonest = *std::max_element(m_analysis.names.begin(), m_analysis.names.end(),
                                                       [](auto& a, auto& b) { return a.runs.count < b.runs.count; });
        Add(AdviceTopic::JobsTooFine, "The jobs are too fine.",
            FormatCount(m_analysis.tasks) + " jobs and chunks do " + FormatDuration(WorkPerTaskNs()) +
                " of work each, and scheduling a job costs about " + FormatDuration(m_costs.jobNs) +
                ". The commonest is " + Quoted(commonest.name) + ", " + FormatCount(commonest.runs.count, "time") + ".",
            "Raise the grain or merge jobs, until each does at least " + FormatDuration(m_costs.jobNs * 50) + ".");
    }

    void CheckIdleness() {
        const double busy = Ratio(m_load.runningNs, m_load.capacityNs);
        // Threads that idle beside a queue with jobs in it are the next question's.
        if (Ratio(m_load.runningNs + MainsOwnNs() + m_load.starvedNs, m_load.capacityNs) >= kLeastBusy) return;
        const std::string evidence =
            "While there was work, the " + ThreadsText() + " ran it " + FormatShare(busy) +
            " of the time. The critical path holds " + FormatShare(Ratio(m_analysis.criticalPathNs, WorkNs())) +
            " of all work, enough for " + FormatFixed(m_analysis.Parallelism(), 1) + " threads";
        const bool narrow = m_analysis.Parallelism() < Threads();
        Add(AdviceTopic::WorkersIdle, "The workers are not kept busy.",
            evidence + (m_analysis.criticalPath.empty() ? "." : "; its largest part is " + LargestOnPath() + "."),
            narrow ? "Split the jobs on the critical path or remove dependencies between them, or use fewer threads."
                   : "Schedule work earlier and wait for it later, and start the longest jobs first.");
    }

    void CheckQueues() {
        const double starved = Ratio(m_load.starvedNs, m_load.capacityNs);
        if (starved < kMostStarved) return;
        const bool behindMain = m_load.starvedBehindMainNs * 2 > m_load.starvedNs;
        Add(AdviceTopic::QueueBottleneck,
            behindMain ? "The main thread's queue is the bottleneck." : "The queue is the bottleneck.",
            "For " + FormatShare(starved) + " of their time, threads were idle while jobs were queued. Jobs waited " +
                FormatDuration(m_analysis.queueWait.p50Ns) + " at the median and " +
                FormatDuration(m_analysis.queueWait.p99Ns) + " at p99.",
            behindMain ? "Move all that does not need the main thread out of the main-thread jobs."
                       : "Submit work in larger batches, so that workers wake less often, and use no more threads than "
                         "there are free cores. The main thread takes no Low or WorkerOnly job.");
    }

    void CheckSteals() {
        const double stolen = Ratio(m_analysis.steals, m_analysis.tasks);
        const double costNs = CostOf(m_analysis.steals, m_costs.stealNs);
        const double cost = costNs / std::max(static_cast<double>(WorkNs()), 1.0);
        if (m_analysis.steals < kFewestForAverages || stolen < kMostStolen || cost < kMostStealingCost) return;
        Add(AdviceTopic::TooManySteals, "Stealing is too frequent.",
            "There were " + FormatCount(m_analysis.steals, "steal") + " for " + FormatCount(m_analysis.tasks) +
                " jobs and chunks of " + FormatDuration(WorkPerTaskNs()) + " each. At about " +
                FormatDuration(m_costs.stealNs) + " a steal, that is " + FormatShare(cost) + " on top of the work.",
            "Use ParallelFor, or let jobs split their work in halves, so that one steal moves much work.");
    }

    void CheckSpeedup() {
        const double speedup = Ratio(m_load.runningNs, m_load.activeNs);
        if (Ratio(m_load.runningNs + MainsOwnNs(), m_load.activeNs) >= kLeastSpeedup) return;
        Add(AdviceTopic::ParallelDidNotPay, "Running in parallel did not pay.",
            FormatDuration(m_load.runningNs) + " of work took " + FormatDuration(m_load.activeNs) + " on " +
                ThreadsText() + ": " + FormatFixed(speedup, 2) + " times the speed of one thread without jobs.",
            "Call this work directly, or schedule more of it at once.");
    }

    // What the main thread did beside the jobs. Scheduling each may have cost it as much as waking a worker.
    int64_t MainsOwnNs() const {
        const double ownNs = static_cast<double>(m_load.outsideNs) - CostOf(m_analysis.jobs, m_costs.wakeNs);
        return std::llround(std::max(ownNs, 0.0));
    }

    std::string LargestOnPath() const {
        std::map<NameIndex, int64_t> byName;
        for (const PathStep& step : m_analysis.criticalPath) byName[step.name] += step.workNs;
        const auto largest =
            std::max_element(byName.begin(), byName.end(), [](auto& a, auto& b) { return a.second < b.second; });
        return Quoted(largest->first) + ", " + FormatDuration(largest->second);
    }

    static double CostOf(uint64_t count, int64_t eachNs) {
        return static_cast<double>(count) * static_cast<double>(eachNs);
    }
    // All that takes a thread whatever the schedule.
    int64_t WorkNs() const { return m_analysis.workNs + m_analysis.otherBlockedNs; }
    int64_t WorkPerTaskNs() const { return std::llround(Ratio(WorkNs(), m_analysis.tasks)); }
    double Threads() const { return Ratio(m_load.capacityNs, m_load.activeNs); }
    std::string ThreadsText() const { return FormatFixed(Threads(), 0) + " threads"; }
    std::string Quoted(NameIndex name) const { return Quote(m_trace.names[name]); }

    void Add(AdviceTopic topic, std::string finding, std::string evidence, std::string remedy) {
        m_advice.push_back({topic, std::move(finding), std::move(evidence), std::move(remedy)});
    }

    const Trace& m_trace;
    const Analysis& m_analysis;
    const Load& m_load;
    const SchedulerCosts& m_costs;
    std::vector<Advice> m_advice;
};

std::string RemedyForStall(const UnfinishedWork& work) {
    if (work.stallIsCycle) return "Remove one of those waits, dependencies or locks.";
    const Unfinished& cause = work.all[work.stallCause];
    switch (cause.state) {
        case UnfinishedState::Counter:
            return "Find the path on which " + Quote(cause.name) + " is not signalled, such as an error's.";
        case UnfinishedState::ReadyForMainThread: return "Call PumpMainThreadJobs on the main thread, or Wait there.";
        case UnfinishedState::Running: return "Look at " + Quote(cause.name) + " in a debugger.";
        default: return "JobSystem::DescribeWaits shows the same chain in the running program.";
    }
}

bool HasOrderBetweenJobs(const Trace& trace) {
    const auto isSpawned = [](const Job& job) { return job.scheduledBy != kNone; };
    return trace.prerequisites.ItemCount() + trace.children.ItemCount() != 0 ||
           std::any_of(trace.jobs.begin(), trace.jobs.end(), isSpawned);
}

}  // namespace
}  // namespace detail

std::vector<Advice> Advise(const Trace& trace, const Analysis& analysis, const SchedulerCosts& costs) {
    if (const UnfinishedWork work = FindUnfinished(trace);
        !work.stall.empty() && analysis.range.endNs > work.stalledSinceNs) {
        return {{AdviceTopic::Stalled,
                 "The program has stalled for " + detail::FormatDuration(trace.durationNs - work.stalledSinceNs) + '.',
                 work.stall, detail::RemedyForStall(work), work.all[work.stallCause].name}};
    }
    if (!trace.fromProfiler || analysis.tasks == 0 || analysis.names.empty()) return {};
    return detail::Adviser(trace, analysis, costs).All();
}

std::vector<std::string> Limitations(const Trace& trace) {
    using namespace detail;
    std::vector<std::string> notes;
    if (trace.droppedEvents != 0) {
        notes.push_back("The capture dropped " + FormatCount(trace.droppedEvents, "event") +
                        ". It keeps more with a `file`, a larger memoryLimit or no eventsPerThread.");
    }
    if (!trace.fromProfiler) {
        notes.emplace_back(
            "This trace is from another tool. Its outermost slices are taken as jobs and its flows as dependencies; "
            "it shows no queues, waits or sleeps, so there is no advice.");
    }
    if (trace.jobs.empty()) {
        notes.emplace_back("The trace has no jobs.");
    } else if (!HasOrderBetweenJobs(trace)) {
        notes.emplace_back(
            "The trace has no dependencies between jobs, so the critical path and predictions take them as "
            "independent, but for any recorded waits.");
    }
    return notes;
}

}  // namespace chika::trace
