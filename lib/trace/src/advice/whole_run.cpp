// Advice about the run as a whole, not about one name. It is based on averages, so its gain is not simulated.
#include "advice/adviser.hpp"

#include <cmath>

namespace chika::trace::detail {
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

class WholeRunRules {
public:
    explicit WholeRunRules(Adviser& adviser)
        : m_adviser(adviser), m_analysis(adviser.analysis), m_load(adviser.analysis.load), m_costs(adviser.costs) {}

    void Check() {
        constexpr double kFewestThreads = 1.5;
        if (!m_adviser.HasFound(AdviceTopic::JobsTooFine)) CheckGrain();
        if (Threads() < kFewestThreads) return;
        // A game need not keep every thread busy. For a run with frames, the rules in chains.cpp say what is worth
        // splitting.
        if (!m_adviser.HasFrames()) CheckIdleness();
        CheckQueues();
        CheckSteals();
        if (!m_adviser.HasFrames()) CheckSpeedup();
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
        // Time in which threads were idle although jobs were queued is left to CheckQueues.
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

    // Returns the time that the main thread spent on its own work, outside jobs. The cost of one wake-up is subtracted
    // for each job, because scheduling a job may cost that much.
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
    // Returns the time that occupies a thread under any schedule: work, and blocking that is not for a known lock.
    int64_t WorkNs() const { return m_analysis.workNs + m_analysis.otherBlockedNs; }
    int64_t WorkPerTaskNs() const { return std::llround(Ratio(WorkNs(), m_analysis.tasks)); }
    double Threads() const { return Ratio(m_load.capacityNs, m_load.activeNs); }
    std::string ThreadsText() const { return FormatFixed(Threads(), 0) + " threads"; }
    std::string Quoted(NameIndex name) const { return m_adviser.Named(name); }

    void Add(AdviceTopic topic, std::string finding, std::string evidence, std::string remedy) {
        m_adviser.AddUnsimulated({topic, std::move(finding), std::move(evidence), std::move(remedy)}, 0);
    }

    Adviser& m_adviser;
    const Analysis& m_analysis;
    const Load& m_load;
    const SchedulerCosts& m_costs;
};

}  // namespace

void CheckWholeRun(Adviser& adviser) {
    WholeRunRules(adviser).Check();
}

}  // namespace chika::trace::detail
