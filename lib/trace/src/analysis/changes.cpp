#include <chika/trace/changes.hpp>
#include <chika/trace/detail/text.hpp>

#include "analysis/typical_frames.hpp"
#include "graph/simulation.hpp"
#include "graph/what_if.hpp"

#include <functional>

namespace chika::trace {
namespace detail {
namespace {

constexpr size_t kMostFrames = 100;
constexpr size_t kMostTried = 8;             // of each kind, since each takes a simulation
constexpr int64_t kSmallChangesInRun = 100;  // under 1% is not worth listing

// What one of the two runs does in a mean frame, by name.
class Profile {
public:
    struct Cost {
        int64_t workNs = 0;
        int64_t blockedNs = 0;
    };

    Profile(const Trace& recorded, bool byFrame)
        : trace(recorded),
          range(byFrame ? TypicalFramesOf(trace, DefaultRange(trace), kMostFrames) : DefaultRange(trace)),
          graph(GraphToPredict(trace, {.range = range})),
          m_byFrame(byFrame) {
        for (const TimeRange frame : byFrame ? Frames(trace) : std::vector<TimeRange>()) {
            if (frame.Within(range) == frame) m_frames.push_back(frame);
        }
        const Analysis analysis = Analyze(trace, range);
        for (const LockTimes& lock : analysis.locks) locks[trace.names[lock.name]] = lock;
        AddCosts(analysis);
        AddDependencies();
        AddDelays();
    }

    int64_t ForEachFrame(int64_t ns) const { return ns / std::max<int64_t>(std::ssize(m_frames), 1); }
    NameIndex IndexOf(std::string_view name) const {
        return static_cast<NameIndex>(std::ranges::find(trace.names, name) - trace.names.begin());
    }

    int64_t SimulatedNs(const std::function<void(WorkGraph&)>& change) const {
        WorkGraph changed = graph;
        change(changed);
        const SimulatedRun run = Simulate(trace, changed, {{ThreadsIn(trace, range)}}, {});
        if (!m_byFrame || run.frames.empty()) return run.totals.busyNs;
        int64_t totalNs = 0;
        for (const auto& [startNs, ns] : run.frames) totalNs += ns;
        return totalNs / std::ssize(run.frames);
    }

    const Trace& trace;
    const TimeRange range;
    const WorkGraph graph;
    std::map<std::string, Cost> costs;
    std::map<std::string, LockTimes> locks;
    std::map<std::pair<std::string, std::string>, int64_t> dependencies;  // with how often each occurs
    // The median time in a frame that jobs on its HoldChain were queued, by the name of the job that had the thread.
    std::map<std::string, int64_t> queuedBehindNs;
    int64_t schedulerNs = 0;  // the same median for scheduling and waking threads

private:
    void AddCosts(const Analysis& analysis) {
        if (!trace.fromProfiler) {
            for (const NameTimes& times : analysis.names)
                costs[trace.names[times.name]].workNs = ForEachFrame(times.ownNs);
            return;
        }
        std::map<NameIndex, int64_t> totalsNs;
        for (const Step& step : graph.steps) totalsNs[step.name] += step.workNs;
        for (const auto& [name, ns] : totalsNs) costs[trace.names[name]].workNs = ForEachFrame(ns);
        for (const NameTimes& times : analysis.names) {
            const auto cost = costs.find(trace.names[times.name]);
            if (cost == costs.end() || times.ownNs == 0) continue;
            // A scope's time counts for the job around it, so only the share that was blocked carries over.
            const double share = static_cast<double>(std::min(times.blockedNs, analysis.otherBlockedNs)) /
                                 static_cast<double>(times.ownNs);
            cost->second.blockedNs = static_cast<int64_t>(share * static_cast<double>(cost->second.workNs));
        }
    }

    void AddDependencies() {
        std::map<std::pair<NameIndex, NameIndex>, int64_t> counts;
        for (JobIndex job = 0; job < trace.jobs.size(); ++job) {
            for (const JobIndex before : graph.takesPart[job] ? trace.prerequisites[job] : std::span<const JobIndex>())
                ++counts[{trace.jobs[before].name, trace.jobs[job].name}];
        }
        for (const auto& [names, count] : counts)
            dependencies[{trace.names[names.first], trace.names[names.second]}] = count;
    }

    // These delays are taken as medians, because a busy machine inflates them in some frames.
    void AddDelays() {
        std::map<std::string, std::vector<int64_t>> behindNs;
        std::vector<int64_t> schedulingNs;
        for (const TimeRange frame : m_frames) {
            schedulingNs.push_back(0);
            for (const HeldBy& part : SumHoldSteps(trace, trace::HoldChain(trace, frame))) {
                if (part.reason == HoldReason::ThreadBusy) behindNs[part.name].push_back(part.ns);
                if (part.reason >= HoldReason::WakeUp) schedulingNs.back() += part.ns;
            }
        }
        for (auto& [name, timesNs] : behindNs) {
            timesNs.resize(m_frames.size());
            queuedBehindNs[name] = PercentilesOf(std::move(timesNs)).p50Ns;
        }
        schedulerNs = PercentilesOf(std::move(schedulingNs)).p50Ns;
    }

    const bool m_byFrame;
    std::vector<TimeRange> m_frames;
};

template <class Map>
typename Map::mapped_type ValueOr0(const Map& map, const typename Map::key_type& key) {
    const auto found = map.find(key);
    return found == map.end() ? typename Map::mapped_type{} : found->second;
}

class ChangeFinder {
public:
    ChangeFinder(const Trace& before, const Trace& after, bool byFrame)
        : m_before(before, byFrame),
          m_after(after, byFrame),
          m_each(byFrame ? " a frame" : ""),
          m_afterNs(m_after.SimulatedNs([](WorkGraph&) {})) {}

    std::vector<Change> Find() && {
        FindWork();
        if (m_after.trace.fromProfiler) {
            FindDependencies();
            FindLocks();
            FindDelays();
        }
        std::erase_if(m_changes, [&](const Change& change) { return change.ns <= m_afterNs / kSmallChangesInRun; });
        std::ranges::stable_sort(m_changes, std::greater(), &Change::ns);
        return std::move(m_changes);
    }

private:
    void FindWork() {
        std::vector<std::pair<int64_t, std::string>> rises;
        rises.reserve(m_after.costs.size());
        for (const auto& [name, cost] : m_after.costs)
            rises.emplace_back(cost.workNs - ValueOr0(m_before.costs, name).workNs, name);
        std::ranges::sort(rises, std::greater());
        rises.resize(std::min(rises.size(), kMostTried));
        for (const auto& [riseNs, name] : rises) {
            if (riseNs <= 0) break;
            const Profile::Cost was = ValueOr0(m_before.costs, name);
            const Profile::Cost is = m_after.costs.at(name);
            const double factor = static_cast<double>(was.workNs) / static_cast<double>(is.workNs);
            const auto undo = [factor, index = m_after.IndexOf(name)](WorkGraph& graph) {
                for (Step& step : graph.steps) {
                    if (step.name == index)
                        step.workNs = static_cast<int64_t>(static_cast<double>(step.workNs) * factor);
                }
            };
            const bool isBlocked = (is.blockedNs - was.blockedNs) * 2 > riseNs;
            m_changes.push_back({name, isBlocked ? ChangeKind::Blocked : ChangeKind::Work,
                                 m_after.trace.fromProfiler ? m_afterNs - m_after.SimulatedNs(undo) : riseNs,
                                 Quote(name) + (was.workNs == 0 ? " is new, and takes " : " takes ") +
                                     FormatDuration(is.workNs) + m_each +
                                     (was.workNs == 0 ? "" : ", up from " + FormatDuration(was.workNs)) +
                                     (isBlocked ? ". The rise is time in which it is blocked." : ".")});
        }
    }

    void FindDependencies() {
        std::vector<std::pair<int64_t, std::pair<std::string, std::string>>> added;
        for (const auto& [names, count] : m_after.dependencies) {
            const bool hadBothEnds = m_before.costs.contains(names.first) && m_before.costs.contains(names.second);
            if (!hadBothEnds || m_before.dependencies.contains(names)) continue;
            added.emplace_back(
                ValueOr0(m_after.costs, names.first).workNs + ValueOr0(m_after.costs, names.second).workNs, names);
        }
        std::ranges::sort(added, std::greater());
        added.resize(std::min(added.size(), kMostTried));
        for (const auto& [weightNs, names] : added) {
            const std::pair ends(m_after.IndexOf(names.first), m_after.IndexOf(names.second));
            // Before this dependency was added, the later jobs must still have waited for the prerequisite. So the
            // simulation keeps them waiting for both jobs.
            const int64_t undoneNs = m_after.SimulatedNs([&](WorkGraph& graph) {
                RelaxDependency(m_after.trace, ends, [](WorkGraph::NamePair) { return false; }, graph);
            });
            m_changes.push_back({names.first + ':' + names.second, ChangeKind::Dependency, m_afterNs - undoneNs,
                                 Quote(names.second) + " now waits for " + Quote(names.first) + '.'});
        }
    }

    static int64_t CostOfLock(const Profile& run, const std::string& name) {
        if (!run.locks.contains(name)) return 0;
        const auto free = [&](WorkGraph& graph) {
            FreeLocks(run.trace, run.IndexOf(name), SchedulerCosts().wakeNs, graph);
        };
        return run.SimulatedNs([](WorkGraph&) {}) - run.SimulatedNs(free);
    }

    void FindLocks() {
        size_t tried = 0;
        for (const auto& [name, lock] : m_after.locks) {
            const int64_t wasNs = m_before.ForEachFrame(ValueOr0(m_before.locks, name).heldNs);
            const int64_t isNs = m_after.ForEachFrame(lock.heldNs);
            if (lock.waitedNs == 0 || isNs <= wasNs || ++tried > kMostTried) continue;
            m_changes.push_back({name, ChangeKind::Lock, CostOfLock(m_after, name) - CostOfLock(m_before, name),
                                 "The lock " + Quote(name) + " is held for " + FormatDuration(isNs) + m_each +
                                     ", up from " + FormatDuration(wasNs) + ", longest by " + Quote(lock.holder) +
                                     '.'});
        }
    }

    // Queueing and scheduling are blamed only for the time that the changes in the program do not explain.
    void FindDelays() {
        int64_t explainedNs = 0;
        for (const Change& change : m_changes) explainedNs += std::max<int64_t>(change.ns, 0);
        for (const auto& [name, ns] : m_after.queuedBehindNs) {
            m_changes.push_back({name, ChangeKind::Queue, ns - ValueOr0(m_before.queuedBehindNs, name) - explainedNs,
                                 "Jobs that the frame needs are queued behind " + Quote(name) + " for longer."});
        }
        m_changes.push_back({"(scheduler)", ChangeKind::Scheduler,
                             m_after.schedulerNs - m_before.schedulerNs - explainedNs,
                             "Scheduling and waking threads take " + FormatDuration(m_after.schedulerNs) + m_each +
                                 ", up from " + FormatDuration(m_before.schedulerNs) + '.'});
    }

    const Profile m_before;
    const Profile m_after;
    const std::string m_each;
    const int64_t m_afterNs;
    std::vector<Change> m_changes;
};

}  // namespace
}  // namespace detail

std::vector<Change> ExplainChanges(const Trace& before, const Trace& after) {
    return detail::ChangeFinder(before, after, !Frames(before).empty() && !Frames(after).empty()).Find();
}

}  // namespace chika::trace
