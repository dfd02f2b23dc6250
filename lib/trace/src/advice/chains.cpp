// Finds long jobs, slow scopes and needless dependencies on each frame's HoldChain.
#include "advice/adviser.hpp"
#include "sweep.hpp"

namespace chika::trace::detail {
namespace {

// A job or a scope is a suspect if it takes at least a third of its frame. A dependency is a suspect if its two jobs
// together take at least a twelfth.
constexpr int64_t kLongJobsInFrame = 3;
constexpr int64_t kSerialPairsInFrame = 12;
// It is normal to have a long job in every frame, and removing almost any dependency gains a little. These two remedies
// must therefore gain more than others to be reported.
constexpr double kLeastSplitGain = 2 * kLeastGain;
constexpr double kLeastDependencyGain = 0.08;

using NamePair = WorkGraph::NamePair;

// The reads and writes that the jobs of each name declare, including those of their children. Each resource maps to
// true if it is written.
class Declarations {
public:
    explicit Declarations(const Trace& trace) {
        constexpr int kMostAncestors = 8;
        for (const Access& access : trace.accesses) {
            const SliceIndex slice = trace.SliceAt(access.thread, access.timeNs);
            JobIndex job = slice == kNone ? kNone : trace.slices[slice].job;
            for (int level = 0; job != kNone && level < kMostAncestors; job = trace.jobs[job].parent, ++level)
                m_ofName[trace.jobs[job].name][access.resource] |= access.writes;
        }
    }

    // Also returns false if either name declares no accesses, because the trace cannot tell then.
    bool AreIndependent(NamePair names) const {
        if (!m_ofName.contains(names.first) || !m_ofName.contains(names.second)) return false;
        const std::map<NameIndex, bool>& others = m_ofName.at(names.second);
        return std::ranges::none_of(m_ofName.at(names.first), [&](const auto& use) {
            return others.contains(use.first) && (use.second || others.at(use.first));
        });
    }

private:
    std::map<NameIndex, std::map<NameIndex, bool>> m_ofName;
};

class ChainRules {
public:
    explicit ChainRules(Adviser& adviser) : m_adviser(adviser), m_trace(adviser.trace), m_declarations(adviser.trace) {}

    void Check() {
        for (const uint32_t place : m_adviser.FramePlaces()) FindSuspectsIn(place);
        for (auto& [name, affected] : Heaviest(std::move(m_longJobs))) TrySplitting(name, std::move(affected));
        CheckDependencies();
        for (const auto& [name, split] : m_splits) AddLongJob(name, split.second, split.first);
        for (const auto& [name, frames] : m_framesOfSlowScope) CheckScope(name, frames);
    }

private:
    void FindSuspectsIn(uint32_t place) {
        const TimeRange frame = m_adviser.frames.all[place];
        std::set<JobIndex> jobs;
        std::map<NameIndex, int64_t> scopesNs;
        for (const HoldStep& step : trace::HoldChain(m_trace, frame)) {
            if (step.slice == kNone || !IsWork(m_trace.slices[step.slice])) continue;
            const Slice& slice = m_trace.slices[step.slice];
            if (slice.job != kNone) jobs.insert(slice.job);
            if (slice.job == kNone && step.reason != HoldReason::Preempted)
                scopesNs[slice.name] += step.range.DurationNs();
        }
        for (const auto& [name, ns] : scopesNs) {
            if (m_adviser.frames.IsHitch(frame) && ns >= frame.DurationNs() / kLongJobsInFrame)
                m_framesOfSlowScope[name].insert(place);
        }
        for (const JobIndex job : jobs) {
            const NameIndex name = m_adviser.NameOf(job);
            if (m_adviser.IsExplained(name)) continue;
            const int64_t ns = m_adviser.TaskTimes(job).maxNs;
            if (m_trace.jobs[job].kind == JobKind::Plain && ns >= frame.DurationNs() / kLongJobsInFrame) {
                m_longJobs[name].Add(job, ns);
                m_framesOfLongJob[name].insert(place);
            }
            FindDependencyOf(job, frame);
        }
    }

    void FindDependencyOf(JobIndex job, TimeRange frame) {
        // A loop in a graph, like any child, starts when its parent's prerequisites allow.
        if (m_trace.prerequisites[job].empty() && m_trace.jobs[job].parent != kNone) job = m_trace.jobs[job].parent;
        if (m_trace.prerequisites[job].empty() || !m_seenDependents.insert(job).second) return;
        const auto finishOf = [&](JobIndex each) { return m_trace.jobs[each].finishNs; };
        if (finishOf(job) == kNoTime) return;
        const JobIndex last = std::ranges::max(m_trace.prerequisites[job], {}, finishOf);
        const NamePair names(m_adviser.NameOf(last), m_adviser.NameOf(job));
        if (m_trace.jobs[last].firstSlice == kNone || names.first == names.second || m_adviser.IsExplained(names.first))
            return;
        const int64_t serialNs = finishOf(job) - m_trace.StartNs(m_trace.jobs[last]);
        if (serialNs >= frame.DurationNs() / kSerialPairsInFrame && m_declarations.AreIndependent(names))
            m_dependencies[names].Add(job, serialNs);
    }

    void TrySplitting(NameIndex name, AffectedJobs affected) {
        constexpr uint32_t kChunks = 256;
        // A job that is long in every frame and far longer in a few is judged by those few.
        Adviser::FrameSet frames = m_framesOfLongJob[name];
        const Adviser::FrameSet spikes = SpikesAmong(frames, affected);
        if (!spikes.empty()) {
            frames = spikes;
            std::erase_if(affected.jobs, [&](JobIndex job) { return !IsSpike(job); });
        }
        const Gain gain =
            m_adviser.Try(frames, [&](WorkGraph& graph) { SpreadEvenly(m_trace, affected.jobs, kChunks, graph); });
        if (gain.IsAtLeast(spikes.empty() ? kLeastSplitGain : kLeastGain) && m_adviser.IsRecurringOrLarge(gain))
            m_splits[name] = {gain, std::move(affected)};
    }

    // A job is a spike if it takes more than twice the median time for its name, or if jobs of that name run only
    // occasionally.
    bool IsSpike(JobIndex job) const {
        const auto times = std::ranges::find(m_adviser.analysis.names, m_adviser.NameOf(job), &NameTimes::name);
        return times != m_adviser.analysis.names.end() && (m_adviser.TaskTimes(job).maxNs > 2 * times->runs.p50Ns ||
                                                           times->runs.count * 2 < m_adviser.FramePlaces().size());
    }

    Adviser::FrameSet SpikesAmong(const Adviser::FrameSet& frames, const AffectedJobs& affected) const {
        Adviser::FrameSet spikes;
        for (const JobIndex job : affected.jobs) {
            if (!IsSpike(job)) continue;
            for (const uint32_t place :
                 m_adviser.FramesDuring({m_trace.StartNs(m_trace.jobs[job]), m_trace.jobs[job].finishNs})) {
                if (frames.contains(place) && m_adviser.frames.IsHitch(m_adviser.frames.all[place]))
                    spikes.insert(place);
            }
        }
        return spikes;
    }

    // Splitting a job and removing one of its dependencies may cure the same wait. Removing the dependency is less
    // work, so the split is also advised only if it gains at least 1.5 times as much, or gains more in hitches.
    void CheckDependencies() {
        constexpr size_t kFramesForEachSighting = 4;
        std::erase_if(m_dependencies, [&](const auto& each) {
            return each.second.jobs.size() * kFramesForEachSighting < m_adviser.FramePlaces().size();
        });
        const auto areIndependent = [&](NamePair names) { return m_declarations.AreIndependent(names); };
        std::optional<std::pair<NamePair, Gain>> best;
        bool isInGraph = false;
        for (const auto& [names, affected] : Heaviest(std::move(m_dependencies), kMostTried * 2)) {
            const Gain gain = m_adviser.Try(m_adviser.FramesOf(affected.jobs), [&, names = names](WorkGraph& graph) {
                RelaxDependency(m_trace, names, areIndependent, graph);
            });
            if (!gain.IsAtLeast(kLeastDependencyGain) || (best && gain.TotalNs() <= best->second.TotalNs())) continue;
            best = {names, gain};
            isInGraph = m_trace.jobs[affected.jobs[0]].isGraphNode;
        }
        if (!best) return;
        const auto [before, after] = best->first;
        for (const NameIndex name : {before, after}) {
            if (m_splits.contains(name) && m_splits[name].first.TotalNs() < best->second.TotalNs() / 2 * 3 &&
                m_splits[name].first.inHitchesNs <= best->second.inHitchesNs)
                m_splits.erase(name);
        }
        m_adviser.Add(
            {AdviceTopic::NeedlessDependency,
             "Threads stand idle because " + m_adviser.Named(after) + " waits for " + m_adviser.Named(before) + '.',
             "That dependency is on the chain that held " + FormatCount(best->second.frames, "frame") +
                 ", and the two declare no data that one writes and the other uses.",
             "Leave " + m_adviser.Named(before) + " out of the prerequisites of " + m_adviser.Named(after) +
                 (isInGraph ? ". Nodes before and after them that share data must keep their order."
                            : ", and have what follows wait for both."),
             m_trace.names[before] + ':' + m_trace.names[after]},
            best->second);
    }

    void AddLongJob(NameIndex name, const AffectedJobs& affected, const Gain& gain) {
        const JobTarget target = m_trace.jobs[affected.jobs[0]].target;
        const bool forOneThread = target == JobTarget::MainThread || target == JobTarget::AttachedThread;
        Advice advice{
            target == JobTarget::MainThread ? AdviceTopic::LongJobOnMainThread : AdviceTopic::OneJobDominates,
            "One job, " + m_adviser.Named(name) + ", holds the frame while other threads stand idle.",
            "In " + FormatCount(gain.frames, "frame") + " it takes at least a third of the time, and up to " +
                FormatDuration(affected.longestNs) + '.',
            forOneThread ? "Move all of it that does not need that thread into a ParallelFor."
            : target == JobTarget::Background
                ? "Do not wait for it in the frame: poll it with IsComplete, or schedule what follows after it."
                : "Split it with ParallelFor or ParallelInvoke. If its result can be late, schedule it with "
                  "JobTarget::Background and do not wait for it.",
            m_trace.names[name]};
        const auto times = std::ranges::find(m_adviser.analysis.names, name, &NameTimes::name);
        if (times != m_adviser.analysis.names.end() && times->blockedNs * 2 >= times->ownNs &&
            target != JobTarget::Background) {
            advice.remedy =
                "It is mostly blocked. Start it earlier with JobTarget::Background, and do not wait for it in the "
                "frame.";
            advice.gain = "The gain cannot be predicted, since the trace does not know what it waits for.";
        }
        m_adviser.Add(std::move(advice), gain);
    }

    // Reports a scope outside any job that occasionally takes far longer than usual.
    void CheckScope(NameIndex name, const Adviser::FrameSet& frames) {
        const auto times = std::ranges::find(m_adviser.analysis.names, name, &NameTimes::name);
        if (times == m_adviser.analysis.names.end()) return;
        const bool isInMostFrames = times->runs.count * 2 >= m_adviser.FramePlaces().size();
        const Gain gain =
            m_adviser.Try(frames, [&, usualNs = isInMostFrames ? times->runs.p50Ns : 0](WorkGraph& graph) {
                for (Step& step : graph.steps) {
                    if (step.name == name) step.workNs = std::min(step.workNs, usualNs);
                }
            });
        if (!gain.IsAtLeast(kLeastSplitGain) || !m_adviser.IsRecurringOrLarge(gain)) return;
        m_adviser.Add(
            {AdviceTopic::SlowScope, m_adviser.Named(name) + " now and then holds the frame, outside any job.",
             "In " + FormatCount(gain.frames, "slow frame") + " it takes at least a third of the time, and up to " +
                 FormatDuration(times->runs.maxNs) + '.',
             "Move what it does only now and then into a job with JobTarget::Background, or spread it over frames.",
             m_trace.names[name]},
            gain);
    }

    Adviser& m_adviser;
    const Trace& m_trace;
    const Declarations m_declarations;
    std::map<NameIndex, AffectedJobs> m_longJobs;
    std::map<NameIndex, Adviser::FrameSet> m_framesOfLongJob;
    std::map<NameIndex, Adviser::FrameSet> m_framesOfSlowScope;
    std::map<NamePair, AffectedJobs> m_dependencies;
    std::set<JobIndex> m_seenDependents;
    std::map<NameIndex, std::pair<Gain, AffectedJobs>> m_splits;
};

}  // namespace

void CheckChains(Adviser& adviser) {
    ChainRules(adviser).Check();
}

}  // namespace chika::trace::detail
