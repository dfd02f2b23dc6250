// docs/analysis.md states these rules for users.
#include "analysis/remedies.hpp"

#include <chika/trace/detail/text.hpp>

#include "analysis/remedy_trials.hpp"
#include "sweep.hpp"

namespace chika::trace::detail {
namespace {

constexpr double kLeastGain = 0.06;            // of a frame
constexpr double kLeastDependencyGain = 0.08;  // dropping a needed one often brings a little
constexpr size_t kMostTried = 4;               // of each kind, since each takes a simulation
constexpr uint32_t kChunksForEachThread = 16;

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

class SubjectAdviser {
public:
    SubjectAdviser(const Trace& trace, const Analysis& analysis, const SchedulerCosts& costs)
        : m_trace(trace), m_analysis(analysis), m_costs(costs), m_trials(trace, analysis.range, costs) {}

    std::vector<Advice> All() && {
        CheckFineLoops();
        if (m_trials.threads > 1) {
            CheckMainThread();
            CheckKnownLocks();
            CheckUnknownLocks();
            CheckUnevenLoops();
            CheckChains();
        }
        std::ranges::stable_sort(m_found, std::greater(), &Found::costNs);
        std::vector<Advice> advice;
        advice.reserve(m_found.size());
        for (Found& found : m_found) advice.push_back(std::move(found.advice));
        return advice;
    }

private:
    struct Found {
        Advice advice;
        int64_t costNs;  // over the whole range
    };

    void CheckMainThread() {
        std::map<NameIndex, AffectedJobs> byName;
        for (const JobIndex job : m_trials.background.onMain) byName[NameOf(job)].Add(job, LongestTaskNs(job));
        for (const auto& [name, affected] : Heaviest(std::move(byName))) {
            const auto makeLow = [&, name = name](WorkGraph& graph) {
                for (auto& [job, placement] : graph.placements) {
                    if (NameOf(job) == name) placement = {JobTarget::AnyWorker, JobPriority::Low};
                }
            };
            constexpr uint32_t kSpillFrames = 3;
            const Gain gain = m_trials.Try(m_trials.FramesOf(affected.jobs), makeLow, kSpillFrames);
            if (!gain.IsAtLeast(kLeastGain)) continue;
            m_explained.insert(name);
            Add({AdviceTopic::LongJobOnMainThread,
                 "The main thread runs " + Named(name) + " while it waits for other jobs.",
                 "It picked that job up in " + FramesText(gain) + ", for up to " + FormatDuration(affected.longestNs) +
                     ", and could not go on until it had ended.",
                 "Schedule it with JobPriority::Low or JobTarget::WorkerOnly, which the main thread never takes.",
                 m_trace.names[name]},
                gain);
        }
    }

    void CheckKnownLocks() {
        for (const LockTimes& lock : std::span(m_analysis.locks).first(std::min(m_analysis.locks.size(), kMostTried))) {
            if (lock.waitedNs < m_analysis.busyNs / 100) continue;
            RemedyTrials::FrameSet frames;
            for (const Slice& slice : m_trace.slices) {
                const uint32_t frame = slice.kind == SliceKind::LockWait && slice.name == lock.name
                                           ? m_trials.frames.FrameAt(slice.startNs)
                                           : kNone;
                if (frame >= m_trials.firstFrame && frame < m_trials.endFrame) frames.insert(frame);
            }
            const Gain gain =
                m_trials.Try(frames, [&](WorkGraph& graph) { FreeLocks(m_trace, lock.name, m_costs.wakeNs, graph); });
            if (!gain.IsAtLeast(kLeastGain)) continue;
            m_explained.insert(
                static_cast<NameIndex>(std::ranges::find(m_trace.names, lock.holder) - m_trace.names.begin()));
            Add({AdviceTopic::LockContention, "Jobs queue for the lock " + Named(lock.name) + '.',
                 "They waited for it " + FormatCount(lock.waits, "time") + ", " + FormatDuration(lock.waitedNs) +
                     " in all. " + Quote(lock.holder) + " held it longest.",
                 "Give each chunk or thread data of its own, by ThreadIndex or ParallelReduce, and merge afterwards; "
                 "or hold the lock for less.",
                 m_trace.names[lock.name]},
                gain);
        }
    }

    // A job that is blocked only while another of its name runs is likely waiting for a mutex that that one holds.
    void CheckUnknownLocks() {
        for (const NameTimes& times : m_analysis.names) {
            if (std::min(times.blockedNs, m_analysis.otherBlockedNs) < m_analysis.busyNs / 16) continue;
            const auto [blockedNs, besideOwnNameNs] = BlockedTimesOf(times.name);
            if (blockedNs < m_analysis.busyNs / 16 || besideOwnNameNs < blockedNs / 10 * 7) continue;
            Advice advice{AdviceTopic::LockContention,
                          Named(times.name) + " seems to queue for a lock.",
                          "It was blocked for " + FormatDuration(blockedNs) + " beside " +
                              FormatDuration(times.WorkNs()) + " of work, nearly always while another " +
                              Named(times.name) + " ran.",
                          "Give each chunk or thread data of its own, or hold the lock for less.",
                          m_trace.names[times.name],
                          "The gain cannot be predicted, since the trace does not know the lock: make it a "
                          "chika::profiler::Lockable."};
            m_found.push_back({std::move(advice), blockedNs / m_trials.threads});
            m_explained.insert(times.name);
        }
    }

    std::pair<int64_t, int64_t> BlockedTimesOf(NameIndex name) const {
        std::vector<std::tuple<int64_t, int, int>> edges;  // a time, and the changes in how many run and are blocked
        for (ThreadIndex thread = 0; thread < m_trace.threads.size(); ++thread) {
            Sweep(m_trace, thread, m_analysis.range, kIgnoreSlice, kIgnoreSlice,
                  [&](TimeRange stretch, SliceIndex index) {
                      if (index == kNone || !IsWork(m_trace.slices[index]) || m_trace.slices[index].name != name)
                          return;
                      SplitByCpuState(m_trace.threads[thread], stretch, [&](TimeRange part, CpuState state) {
                          const int blocked = state == CpuState::Blocked ? 1 : 0;
                          edges.emplace_back(part.startNs, 1 - blocked, blocked);
                          edges.emplace_back(part.endNs, blocked - 1, -blocked);
                      });
                  });
        }
        std::ranges::sort(edges);
        std::pair<int64_t, int64_t> times;
        int64_t running = 0;
        int64_t blocked = 0;
        int64_t lastNs = 0;
        for (const auto& [timeNs, moreRunning, moreBlocked] : edges) {
            const int64_t ns = (timeNs - std::exchange(lastNs, timeNs)) * blocked;
            times = {times.first + ns, times.second + (running > 0 ? ns : 0)};
            running += moreRunning;
            blocked += moreBlocked;
        }
        return times;
    }

    void CheckFineLoops() {
        constexpr size_t kFewestChunks = 50;
        std::map<NameIndex, std::vector<int64_t>> chunksByName;
        for (JobIndex job = 0; job < m_trace.jobs.size(); ++job) {
            if (m_trials.graph.tasksOfJob[job].size() < kFewestChunks) continue;
            for (const TaskIndex task : m_trials.graph.tasksOfJob[job])
                chunksByName[NameOf(job)].push_back(WorkOf(m_trials.graph, task));
        }
        for (auto& [name, chunksNs] : chunksByName) {
            const Percentiles chunks = PercentilesOf(std::move(chunksNs));
            const int64_t costNs = static_cast<int64_t>(chunks.count) * m_costs.jobNs;
            if (chunks.p90Ns > m_costs.jobNs * 10 || costNs < m_analysis.workNs / 100) continue;
            Advice advice{AdviceTopic::JobsTooFine,
                          "The chunks of " + Named(name) + " are too fine.",
                          FormatCount(chunks.count, "chunk") + " do " + FormatDuration(chunks.p50Ns) +
                              " of work each, at the median.",
                          "Pass kAutoGrain to ParallelFor, or raise the grain until a chunk does at least " +
                              FormatDuration(m_costs.jobNs * 50) + '.',
                          m_trace.names[name],
                          "The gain cannot be predicted, since recording such a chunk takes longer than claiming it."};
            m_found.push_back({std::move(advice), costNs / m_trials.threads});
        }
    }

    void CheckUnevenLoops() {
        std::map<NameIndex, AffectedJobs> byName;
        const int64_t unitNs = m_trials.HasFrames() ? m_trials.frames.MedianNs() : m_analysis.busyNs;
        for (JobIndex job = 0; job < m_trace.jobs.size(); ++job) {
            if (m_trace.jobs[job].kind != JobKind::Loop || m_trace.jobs[job].priority == JobPriority::Low) continue;
            const int64_t longestNs = LongestTaskNs(job);
            if (longestNs <= unitNs / 12 || m_explained.contains(NameOf(job)) || TailNs(job) < unitNs / 16) continue;
            byName[NameOf(job)].Add(job, longestNs);
        }
        for (const auto& [name, affected] : Heaviest(std::move(byName))) {
            if (!KnowsCpuTimes() && !OneChunkIsMostlyLongest(affected.jobs)) continue;
            const Gain gain = TrySpreading(affected);
            if (!gain.IsAtLeast(kLeastGain) || !IsNoChance(gain)) continue;
            const JobIndex worst =
                std::ranges::max(affected.jobs, {}, [&](JobIndex job) { return LongestTaskNs(job); });
            const Percentiles chunks = TaskTimes(worst);
            m_explained.insert(name);
            Add({AdviceTopic::UnevenChunks, "Threads stand idle while a long chunk of " + Named(name) + " runs.",
                 "Where it is worst, the longest of " + FormatCount(chunks.count, "chunk") + " takes " +
                     FormatDuration(chunks.maxNs) + " and the median " + FormatDuration(chunks.p50Ns) + '.',
                 "Pass kAutoGrain to ParallelFor, or lower the grain. If one item is that long, split the item.",
                 m_trace.names[name]},
                gain);
        }
    }

    // From when the first thread ran out of chunks. A chunk that only waited for the others' lock leaves no tail.
    int64_t TailNs(JobIndex loop) const {
        std::map<ThreadIndex, int64_t> lastEndsNs;
        for (const SliceIndex slice : m_trace.jobSlices[loop])
            lastEndsNs[m_trace.slices[slice].thread] = m_trace.slices[slice].endNs;
        if (lastEndsNs.size() < m_trials.threads) return LongestTaskNs(loop);
        int64_t tailNs = 0;
        for (const auto& [thread, endNs] : lastEndsNs) tailNs = std::max(tailNs, m_trace.jobs[loop].finishNs - endNs);
        return tailNs;
    }

    bool KnowsCpuTimes() const {
        return std::ranges::any_of(m_trace.threads, [](const Thread& thread) { return !thread.offCpu.empty(); });
    }

    // Preemption, which such a trace does not show, strikes any chunk.
    bool OneChunkIsMostlyLongest(std::span<const JobIndex> loops) const {
        std::map<uint32_t, size_t> timesLongest;
        for (const JobIndex loop : loops) {
            const auto durationOf = [&](SliceIndex slice) { return m_trace.slices[slice].DurationNs(); };
            const uint32_t chunk = m_trace.slices[std::ranges::max(m_trace.jobSlices[loop], {}, durationOf)].chunk;
            if (++timesLongest[chunk] * 2 > loops.size()) return true;
        }
        return false;
    }

    // Long jobs and dependencies on the chains that held the frames.
    void CheckChains() {
        std::map<NameIndex, AffectedJobs> longJobs;
        std::map<std::pair<NameIndex, NameIndex>, AffectedJobs> dependencies;
        for (uint32_t number = m_trials.firstFrame; number < m_trials.endFrame; ++number) {
            const TimeRange frame = m_trials.frames.all[number];
            std::set<JobIndex> jobs;
            for (const HoldStep& step : HoldChain(m_trace, frame)) {
                if (step.slice != kNone && IsWork(m_trace.slices[step.slice]))
                    jobs.insert(m_trace.slices[step.slice].job);
            }
            jobs.erase(kNone);
            for (const JobIndex job : jobs) {
                if (m_explained.contains(NameOf(job)) || m_trials.FrameOf(job) != number) continue;
                const int64_t ns = LongestTaskNs(job);
                if (m_trace.jobs[job].kind == JobKind::Plain && ns >= frame.DurationNs() / 3)
                    longJobs[NameOf(job)].Add(job, ns);
                if (m_trace.prerequisites[job].empty()) continue;
                const JobIndex last = std::ranges::max(m_trace.prerequisites[job], {},
                                                       [&](JobIndex each) { return m_trace.jobs[each].finishNs; });
                // One long chunk among short ones is the loop's own problem.
                const int64_t serialNs = TaskTimes(job).p50Ns + TaskTimes(last).p50Ns;
                if (serialNs >= frame.DurationNs() / 12 && NameOf(last) != NameOf(job) &&
                    !m_explained.contains(NameOf(last))) {
                    dependencies[{NameOf(last), NameOf(job)}].Add(job, serialNs);
                }
            }
        }
        std::map<NameIndex, std::pair<Gain, AffectedJobs>> splits;
        for (auto& [name, affected] : Heaviest(std::move(longJobs))) {
            const Gain gain = TrySpreading(affected);
            const int64_t medianNs = m_trials.frames.MedianNs();
            const bool makesHitches = gain.beforeNs - medianNs > medianNs / (gain.frames > 2 ? 2 : 1);
            if (makesHitches ? gain.IsAtLeast(kLeastGain) : gain.IsAtLeast(kLeastGain * 2) && IsNoChance(gain))
                splits[name] = {gain, std::move(affected)};
        }
        CheckDependencies(std::move(dependencies), splits);
        for (const auto& [name, split] : splits) AddLongJob(name, split.second, split.first);
    }

    // Where splitting a job and dropping a dependency of it would mend the same wait, only the better one is advised.
    void CheckDependencies(std::map<std::pair<NameIndex, NameIndex>, AffectedJobs> all,
                           std::map<NameIndex, std::pair<Gain, AffectedJobs>>& splits) {
        const uint32_t frames = m_trials.endFrame - m_trials.firstFrame;
        std::erase_if(all, [&](const auto& each) { return each.second.jobs.size() * 4 < frames; });
        std::optional<std::pair<std::pair<NameIndex, NameIndex>, Gain>> best;
        const std::set<std::pair<NameIndex, NameIndex>> needed =
            all.empty() ? WorkGraph::NamePairs{} : PairsThatShareData();
        std::erase_if(all, [&](const auto& each) { return needed.contains(each.first); });
        for (const auto& [names, affected] : Heaviest(std::move(all), kMostTried * 2)) {
            const Gain gain = m_trials.Try(m_trials.FramesOf(affected.jobs),
                                           [&, names = names](WorkGraph& graph) { graph.movedToEnd = {names}; });
            const auto splitIsAsGood = [&](NameIndex name) {
                const auto split = splits.find(name);
                return split != splits.end() && CostOf(split->second.first) >= CostOf(gain) / 5 * 4;
            };
            if (!gain.IsAtLeast(kLeastDependencyGain) || splitIsAsGood(names.first) || splitIsAsGood(names.second))
                continue;
            if (!best || CostOf(gain) > CostOf(best->second)) best = {names, gain};
        }
        if (!best) return;
        const auto [before, after] = best->first;
        splits.erase(before);
        splits.erase(after);
        Add({AdviceTopic::NeedlessDependency,
             "Threads stand idle because " + Named(after) + " waits for " + Named(before) + '.',
             "That dependency is on the chain that held " + FramesText(best->second) +
                 ". The trace cannot tell whether it is needed.",
             "If it is not, leave " + Named(before) + " out of the prerequisites of " + Named(after) +
                 ", and have what follows wait for both.",
             m_trace.names[before] + ':' + m_trace.names[after]},
            best->second);
    }

    // By the accesses that they declare, with a write among them.
    WorkGraph::NamePairs PairsThatShareData() const {
        std::map<NameIndex, std::map<NameIndex, bool>> usersOfResource;
        for (const Access& access : m_trace.accesses) {
            const SliceIndex slice = m_trace.SliceAt(access.thread, access.timeNs);
            if (slice != kNone)
                usersOfResource[access.resource][OwnerName(m_trace, m_trace.slices[slice])] |= access.writes;
        }
        WorkGraph::NamePairs pairs;
        constexpr size_t kMostUsers = 200;
        for (const auto& [resource, users] : usersOfResource) {
            if (users.size() > kMostUsers) continue;
            for (const auto& [one, oneWrites] : users) {
                for (const auto& [other, otherWrites] : users) {
                    if (oneWrites || otherWrites) pairs.emplace(one, other);
                }
            }
        }
        return pairs;
    }

    void AddLongJob(NameIndex name, const AffectedJobs& affected, const Gain& gain) {
        const bool forMain = m_trace.jobs[affected.jobs[0]].target == JobTarget::MainThread;
        Advice advice{forMain ? AdviceTopic::LongJobOnMainThread : AdviceTopic::OneJobDominates,
                      "One job, " + Named(name) + ", holds the frame while other threads stand idle.",
                      "It takes a third or more of " + FramesText(gain) + ", and up to " +
                          FormatDuration(affected.longestNs) + '.',
                      forMain ? "Move all of it that does not need the main thread into a ParallelFor."
                              : "Split it with ParallelFor or ParallelInvoke. If it can be a frame late, make it Low "
                                "and do not wait for it.",
                      m_trace.names[name]};
        const auto times = std::ranges::find(m_analysis.names, name, &NameTimes::name);
        if (times == m_analysis.names.end() || times->blockedNs * 2 < times->ownNs) return Add(std::move(advice), gain);
        advice.remedy = "It is mostly blocked. Start what it waits for earlier, and have that signal a JobCounter.";
        advice.gain = "The gain cannot be predicted, since the trace does not know what it waits for.";
        m_found.push_back({std::move(advice), CostOf(gain)});
    }

    Gain TrySpreading(const AffectedJobs& affected) {
        const uint32_t chunks = std::min(m_trials.threads, 64U) * kChunksForEachThread;
        return m_trials.Try(m_trials.FramesOf(affected.jobs),
                            [&](WorkGraph& graph) { SpreadEvenly(m_trace, affected.jobs, chunks, graph); });
    }

    // A cache or an interrupt may hold any job up once. So the problem is in a fifth of the frames, or makes hitches.
    bool IsNoChance(const Gain& gain) const {
        return gain.frames * 5 >= m_trials.endFrame - m_trials.firstFrame ||
               gain.ns >= m_trials.frames.MedianNs() / (gain.frames > 2 ? 3 : 1);
    }

    Percentiles TaskTimes(JobIndex job) const {
        std::vector<int64_t> timesNs;
        for (const TaskIndex task : m_trials.graph.tasksOfJob[job]) timesNs.push_back(WorkOf(m_trials.graph, task));
        return PercentilesOf(std::move(timesNs));
    }

    int64_t LongestTaskNs(JobIndex job) const { return TaskTimes(job).maxNs; }

    void Add(Advice advice, const Gain& gain) {
        advice.gainNs = gain.ns;
        advice.gain = std::string(m_trials.HasFrames() ? "Such a frame" : "The run") + " would take " +
                      FormatDuration(gain.ns) + " less, of " + FormatDuration(gain.beforeNs) + ", on these " +
                      FormatCount(m_trials.threads, "thread") + " (simulated).";
        m_found.push_back({std::move(advice), CostOf(gain)});
    }

    static int64_t CostOf(const Gain& gain) { return gain.ns * static_cast<int64_t>(gain.frames); }
    static std::string FramesText(const Gain& gain) { return FormatCount(gain.frames, "frame"); }
    NameIndex NameOf(JobIndex job) const { return m_trace.jobs[job].name; }
    std::string Named(NameIndex name) const { return Quote(m_trace.names[name]); }

    const Trace& m_trace;
    const Analysis& m_analysis;
    const SchedulerCosts& m_costs;
    RemedyTrials m_trials;
    std::set<NameIndex> m_explained;  // by an earlier rule
    std::vector<Found> m_found;
};

}  // namespace

std::vector<Advice> AdviseOnSubjects(const Trace& trace, const Analysis& analysis, const SchedulerCosts& costs) {
    return SubjectAdviser(trace, analysis, costs).All();
}

}  // namespace chika::trace::detail
