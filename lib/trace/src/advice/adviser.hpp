// What the rules of advice share. Each rule finds a suspect, tries its remedy in a simulation, and reports it if that
// would help. docs/analysis.md states the rules for users.
#pragma once

#include <chika/trace/advice.hpp>
#include <chika/trace/detail/text.hpp>

#include "analysis/frame_list.hpp"
#include "graph/simulation.hpp"
#include "graph/what_if.hpp"

#include <functional>
#include <ranges>

namespace chika::trace::detail {

// The smallest gain worth reporting, as a fraction of the frame. Anything less is within the simulation's error.
constexpr double kLeastGain = 0.06;
// How many suspects of each kind are tried. The number is small because each needs a simulation.
constexpr size_t kMostTried = 4;

// The time that a remedy would save.
struct Gain {
    // Averages over the frames that have the problem.
    int64_t beforeNs = 0;
    int64_t ns = 0;
    size_t frames = 0;
    int64_t inHitchesNs = 0;  // how much of the hitches' lost time is recovered, in total
    int64_t inMedianFrameNs = 0;

    bool IsAtLeast(double share) const {
        return ns > 0 && static_cast<double>(ns) >= static_cast<double>(beforeNs) * share;
    }
    int64_t TotalNs() const { return ns * static_cast<int64_t>(frames); }
};

// The jobs that one remedy would change.
struct AffectedJobs {
    std::vector<JobIndex> jobs;
    int64_t weightNs = 0;
    int64_t longestNs = 0;

    void Add(JobIndex job, int64_t ns) {
        jobs.push_back(job);
        weightNs += ns;
        longestNs = std::max(longestNs, ns);
    }
};

template <class Key>
std::vector<std::pair<Key, AffectedJobs>> Heaviest(std::map<Key, AffectedJobs> all, size_t most = kMostTried) {
    std::vector<std::pair<Key, AffectedJobs>> list(std::make_move_iterator(all.begin()),
                                                   std::make_move_iterator(all.end()));
    std::ranges::stable_sort(list, std::greater(), [](const auto& each) { return each.second.weightNs; });
    list.resize(std::min(list.size(), most));
    return list;
}

class Adviser {
public:
    using FrameSet = std::set<uint32_t>;
    enum class Average : uint8_t { Median, Mean };

    Adviser(const Trace& recorded, const Analysis& figures, const SchedulerCosts& given);

    // Simulates the range with that remedy applied, on as many threads as the recorded run had. The gain is measured
    // over the frames `inQuestion`, or over the whole range if it has no frames.
    Gain Try(const FrameSet& inQuestion, const std::function<void(WorkGraph&)>& remedy,
             Average average = Average::Median);
    // Like Try, where the remedy is to spread those jobs' work evenly over the threads.
    Gain TrySpreading(const AffectedJobs& affected);
    // Cache misses or an interrupt can delay any job once, so a gain counts only if it recurs or is large.
    bool IsRecurringOrLarge(const Gain& gain) const;

    // Adds the advice, and gives it a sentence about the gain unless it already has one.
    void Add(Advice advice, const Gain& gain);
    // For a remedy that cannot be simulated. `costNs` is about what the problem costs over the whole range.
    void AddUnsimulated(Advice advice, int64_t costNs);
    bool HasFound(AdviceTopic topic) const;
    std::vector<Advice> TakeRanked();

    // A name that one rule has explained is left alone by the later ones.
    void MarkExplained(NameIndex name) { m_explained.insert(name); }
    bool IsExplained(NameIndex name) const { return m_explained.contains(name); }

    bool HasFrames() const { return m_firstFrame < m_endFrame; }
    // The indices of the frames that advice may be based on.
    auto FramePlaces() const { return std::views::iota(m_firstFrame, m_endFrame); }
    // Those of them that overlap the range.
    FrameSet FramesDuring(TimeRange range) const;
    // Returns the frame in which the job started, or kNone.
    uint32_t FrameOf(JobIndex job) const;
    FrameSet FramesOf(std::span<const JobIndex> jobs) const;

    Percentiles TaskTimes(JobIndex job) const;
    NameIndex NameOf(JobIndex job) const { return trace.jobs[job].name; }
    std::string Named(NameIndex name) const { return Quote(trace.names[name]); }
    const WorkGraph& Graph() const { return m_graph; }
    const UnawaitedJobs& Unawaited() const { return m_unawaited; }

    const Trace& trace;
    const Analysis& analysis;
    const FrameList frames;
    const uint32_t threads;
    const SchedulerCosts costs;

private:
    struct Found {
        Advice advice;
        Gain gain;
    };

    UnawaitedJobs m_unawaited;
    WorkGraph m_graph;
    uint32_t m_firstFrame = 0;
    uint32_t m_endFrame = 0;
    std::optional<SimulatedRun> m_asItWas;
    std::set<NameIndex> m_explained;
    std::vector<Found> m_found;
};

// The rules.
void CheckFineLoops(Adviser& adviser);
void CheckUnawaitedJobs(Adviser& adviser);
void CheckLocks(Adviser& adviser);
void CheckUnevenLoops(Adviser& adviser);
void CheckChains(Adviser& adviser);
void CheckWholeRun(Adviser& adviser);

}  // namespace chika::trace::detail
