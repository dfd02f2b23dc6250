// Finds where one thread waited for another by the program's own means, such as a condition variable.
#include <chika/trace/analysis.hpp>

#include "pauses.hpp"
#include "reading/draft.hpp"
#include "sweep.hpp"

#include <tuple>

namespace chika::trace::detail {
namespace {

// A thread that is woken on a quiet machine runs within this time.
constexpr int64_t kLongestWakeUpNs = 200'000;
// The profiler cannot tell when a shorter period of blocking happened. Jobs that are shorter than this end too often
// for their ends to be evidence.
constexpr int64_t kShortestBlockNs = 50'000;
// A pattern counts if it is seen this often, and in this share of the times that the thread was blocked there.
constexpr size_t kFewestSightings = 3;
constexpr double kLeastShare = 0.7;

void AddMarkedLinks(Trace& trace) {
    std::map<std::pair<NameIndex, uint64_t>, std::vector<const HandOver*>> signals;
    std::map<std::pair<ThreadIndex, int64_t>, const HandOver*> awaits;
    for (const HandOver& each : trace.handOvers) {
        if (each.awaits) awaits[{each.thread, each.timeNs}] = &each;
        if (!each.awaits) signals[{each.name, each.number}].push_back(&each);
    }
    if (awaits.empty()) return;
    for (SliceIndex index = 0; index < trace.slices.size(); ++index) {
        const Slice& slice = trace.slices[index];
        if (slice.kind != SliceKind::Await || slice.parked || slice.cutEnd) continue;
        const auto await = awaits.find({slice.thread, trace.slices[FirstStretchOf(trace, index)].startNs});
        if (await == awaits.end()) continue;
        // A number may be reused, as for the two halves of a double buffer. The await is then paired with the latest
        // signal.
        const std::vector<const HandOver*>& given = signals[{slice.name, await->second->number}];
        const auto after = std::ranges::upper_bound(given, slice.endNs, {}, &HandOver::timeNs);
        if (after == given.begin()) continue;
        const HandOver& signal = **(after - 1);
        trace.links.push_back({{slice.startNs, slice.endNs}, signal.timeNs, slice.name, slice.thread, signal.thread});
    }
}

// Something that a thread finishes again and again, and after which it may hand its result over.
struct Finish {
    enum class Kind : uint8_t { Slice, FrameStart, FrameEnd };
    // A job may end on any thread, so its key has none.
    using Key = std::tuple<Kind, SliceKind, NameIndex, ThreadIndex>;

    int64_t timeNs;
    ThreadIndex thread;
    Key key;
};

class Inference {
public:
    explicit Inference(Trace& trace) : m_trace(trace), m_pauses(PausesIn(trace, {0, trace.durationNs})) {}

    void AddLinksOf(ThreadIndex waiter) {
        for (const auto& [scope, blocks] : BlocksByScope(waiter)) {
            if (blocks.size() < kFewestSightings) continue;
            if (m_finishes.empty()) ListFinishes();
            if (const std::optional<Finish::Key> key = WhatEnds(blocks, waiter)) AddLinks(waiter, scope, blocks, *key);
        }
    }

private:
    // The times that the thread was blocked in its own code, by the innermost scope's name, or by 0 outside scopes.
    std::map<NameIndex, std::vector<TimeRange>> BlocksByScope(ThreadIndex thread) const {
        std::map<NameIndex, std::vector<TimeRange>> blocks;
        for (const auto& [range, state] : m_trace.threads[thread].offCpu) {
            if (state != CpuState::Blocked || range.DurationNs() < kShortestBlockNs) continue;
            const int64_t middleNs = range.startNs + range.DurationNs() / 2;
            const auto pause = std::ranges::upper_bound(m_pauses, middleNs, {}, &TimeRange::endNs);
            if (thread == m_trace.frameThread && pause != m_pauses.end() && pause->Contains(middleNs)) continue;
            const SliceIndex index = m_trace.SliceAt(thread, middleNs);
            if (index == kNone || IsOwnScope(m_trace.slices[index]))
                blocks[index == kNone ? 0 : m_trace.slices[index].name].push_back(range);
        }
        return blocks;
    }

    static bool IsOwnScope(const Slice& slice) { return slice.kind == SliceKind::Scope && slice.job == kNone; }

    void ListFinishes() {
        using enum Finish::Kind;
        for (const trace::Slice& slice : m_trace.slices) {
            if (slice.parked || slice.cutEnd) continue;
            if (slice.kind == SliceKind::Job && slice.chunk == kNone && slice.DurationNs() >= kShortestBlockNs) {
                m_finishes.push_back({slice.endNs, slice.thread, {Slice, slice.kind, slice.name, kNone}});
            } else if (IsOwnScope(slice) || (slice.kind == SliceKind::Wait && slice.depth == 0)) {
                m_finishes.push_back({slice.endNs, slice.thread, {Slice, slice.kind, slice.name, slice.thread}});
            }
        }
        const ThreadIndex main = m_trace.frameThread;
        for (const int64_t timeNs : m_trace.frameMarks) m_finishes.push_back({timeNs, main, {FrameStart, {}, 0, main}});
        for (const int64_t timeNs : m_trace.frameEnds) m_finishes.push_back({timeNs, main, {FrameEnd, {}, 0, main}});
        std::ranges::stable_sort(m_finishes, {}, &Finish::timeNs);
        for (const Finish& finish : m_finishes) m_byKey[finish.key].push_back(&finish);
    }

    std::span<const Finish* const> FinishesIn(const Finish::Key& key, TimeRange range) const {
        const std::vector<const Finish*>& all = m_byKey.at(key);
        return {std::ranges::lower_bound(all, range.startNs, {}, &Finish::timeNs),
                std::ranges::upper_bound(all, range.endNs, {}, &Finish::timeNs)};
    }

    static int64_t InterquartileRange(std::vector<int64_t> values) {
        std::ranges::sort(values);
        return values[values.size() * 3 / 4] - values[values.size() / 4];
    }

    // Looks at what other threads finish just before this thread unblocks, and returns the finish that does so most
    // often. A tie goes to the one with the shortest lag.
    std::optional<Finish::Key> WhatEnds(std::span<const TimeRange> blocks, ThreadIndex waiter) const {
        constexpr size_t kMostLookedAt = 64;
        constexpr size_t kMostInOneBlock = 2;  // a Wait and the release of its handle are two
        std::map<Finish::Key, std::vector<int64_t>> lagsNs;
        std::vector<int64_t> lengthsNs;
        for (const TimeRange block : blocks) {
            lengthsNs.push_back(block.DurationNs());
            std::map<Finish::Key, int64_t> latest;
            auto finish = std::ranges::upper_bound(m_finishes, block.endNs, {}, &Finish::timeNs);
            for (size_t seen = 0; finish != m_finishes.begin() && seen < kMostLookedAt; ++seen) {
                if ((--finish)->timeNs < std::max(block.startNs, block.endNs - kLongestWakeUpNs)) break;
                if (finish->thread != waiter) latest.emplace(finish->key, block.endNs - finish->timeNs);
            }
            for (const auto& [key, lagNs] : latest) {
                if (FinishesIn(key, block).size() <= kMostInOneBlock) lagsNs[key].push_back(lagNs);
            }
        }
        std::optional<Finish::Key> best;
        std::pair<size_t, int64_t> bestScore;
        for (const auto& [key, lags] : lagsNs) {
            const bool isUsual = static_cast<double>(lags.size()) >= kLeastShare * static_cast<double>(blocks.size());
            // A timed sleep has a steady length, whereas a hand-over ends a steady time after the other thread's
            // finish. So the lags must vary no more than the lengths do.
            if (!isUsual || lags.size() < kFewestSightings || InterquartileRange(lags) > InterquartileRange(lengthsNs))
                continue;
            const std::pair score(lags.size(), -PercentilesOf(lags).p50Ns);
            if (!best || score > bestScore) std::tie(best, bestScore) = std::pair(key, score);
        }
        return best;
    }

    void AddLinks(ThreadIndex waiter, NameIndex scope, std::span<const TimeRange> blocks, const Finish::Key& key) {
        const auto add = [&](TimeRange wait, int64_t earliestNs) {
            const std::span<const Finish* const> before = FinishesIn(key, {earliestNs, wait.endNs});
            if (!before.empty() && before.back()->thread != waiter)
                m_trace.links.push_back({wait, before.back()->timeNs, scope, waiter, before.back()->thread, true});
        };
        for (const TimeRange block : blocks) add(block, block.startNs);
        // A scope of this name that did not have to wait gets a link too, because it would have waited if the other
        // thread had been slower.
        const Thread& thread = m_trace.threads[waiter];
        for (SliceIndex index = thread.firstSlice; scope != 0 && index < thread.endSlice; ++index) {
            const Slice& slice = m_trace.slices[index];
            if (slice.name == scope && IsOwnScope(slice) && !slice.cutEnd && slice.DurationNs() < kShortestBlockNs)
                add({slice.endNs, slice.endNs}, 0);
        }
    }

    Trace& m_trace;
    const std::vector<TimeRange> m_pauses;
    std::vector<Finish> m_finishes;  // by time
    std::map<Finish::Key, std::vector<const Finish*>> m_byKey;
};

}  // namespace

void LinkThreads(Trace& trace) {
    AddMarkedLinks(trace);
    const auto isProgramsOwn = [](const Thread& thread) { return thread.role <= ThreadRole::Main; };
    Inference inference(trace);
    for (ThreadIndex thread = 0; thread < trace.threads.size(); ++thread) {
        if (isProgramsOwn(trace.threads[thread])) inference.AddLinksOf(thread);
    }
    std::ranges::stable_sort(trace.links, {},
                             [](const ThreadLink& link) { return std::pair(link.waiter, link.wait.endNs); });
}

}  // namespace chika::trace::detail
