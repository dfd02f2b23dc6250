#include "reading/draft.hpp"

#include <chika/trace/detail/text.hpp>

#include <tuple>

namespace chika::trace::detail {
namespace {

template <class Item>
void SortByTimeAndThread(std::vector<Item>& items) {
    std::ranges::stable_sort(items, {}, [](const Item& item) { return std::pair(item.timeNs, item.thread); });
}

void SeparateTimesOffCpu(Thread& thread) {
    std::ranges::stable_sort(thread.offCpu, {}, [](const TimeOffCpu& each) { return each.range.endNs; });
    int64_t freeFromNs = 0;
    for (TimeOffCpu& each : thread.offCpu) {
        each.range.startNs = std::max(each.range.startNs, std::exchange(freeFromNs, each.range.endNs));
    }
}

// Two cores' clocks may put one thread's release a little after the next one's acquisition, so two holds may be open.
void PairLockEvents(Draft& draft) {
    struct OpenHold {
        size_t hold;
        uint32_t depth;  // of a recursive mutex
    };
    Trace& trace = draft.trace;
    std::vector<LockHold>& holds = trace.lockHolds;
    std::vector<std::vector<OpenHold>> openOfLock(trace.locks.size());
    std::vector<int64_t> releasedNs(trace.locks.size());
    SortByTimeAndThread(draft.lockEvents);
    for (const auto& [timeNs, lock, thread, acquires] : draft.lockEvents) {
        std::vector<OpenHold>& open = openOfLock[lock];
        auto own = std::ranges::find(open, thread, [&](const OpenHold& each) { return holds[each.hold].thread; });
        if (acquires && own != open.end()) {
            ++own->depth;
        } else if (acquires) {
            // A third open hold means that the release of the first was lost.
            if (open.size() == 2) {
                holds[open[0].hold].range.endNs = holds[open[1].hold].range.startNs;
                open.erase(open.begin());
            }
            open.push_back({holds.size(), 1});
            holds.push_back({{timeNs, trace.durationNs}, lock, thread, kNone});
        } else if (open.empty()) {
            holds.push_back({{std::exchange(releasedNs[lock], timeNs), timeNs}, lock, kNone, thread});
        } else if (own = own == open.end() ? open.begin() : own; --own->depth == 0) {
            holds[own->hold].range.endNs = releasedNs[lock] = timeNs;
            holds[own->hold].releaseThread = thread;
            open.erase(own);
        }
    }
    std::ranges::stable_sort(holds, {}, [](const LockHold& hold) { return hold.range.startNs; });
    std::vector<IndexLists::Pair> pairs;
    pairs.reserve(holds.size());
    for (uint32_t index = 0; index < holds.size(); ++index) pairs.emplace_back(holds[index].lock, index);
    trace.holdsOfLock = IndexLists(trace.locks.size(), pairs);
}

// Spans with one id nest.
void PairAsyncEdges(Draft& draft) {
    std::ranges::stable_sort(draft.asyncEdges, {},
                             [](const AsyncEdge& edge) { return std::pair(edge.id, edge.timeNs); });
    std::vector<AsyncSpan>& spans = draft.trace.asyncSpans;
    std::vector<size_t> open;
    uint64_t id = 0;
    uint64_t strays = 0;
    for (const AsyncEdge& edge : draft.asyncEdges) {
        if (std::exchange(id, edge.id) != edge.id) open.clear();
        if (edge.begins) {
            open.push_back(spans.size());
            spans.push_back({{edge.timeNs, draft.trace.durationNs}, edge.name});
        } else if (open.empty()) {
            ++strays;
        } else {
            spans[open.back()].range.endNs = edge.timeNs;
            open.pop_back();
        }
    }
    std::ranges::stable_sort(spans, {},
                             [](const AsyncSpan& span) { return std::pair(span.range.startNs, -span.range.endNs); });
    if (strays == 0) return;
    draft.trace.warnings.push_back("skipped " + FormatCount(strays, "event") + ": asynchronous ends with no beginning");
}

}  // namespace

void ArrangeAnnotations(Draft& draft) {
    Trace& trace = draft.trace;
    for (Thread& thread : trace.threads) SeparateTimesOffCpu(thread);
    SortByTimeAndThread(trace.signals);
    SortByTimeAndThread(trace.accesses);
    SortByTimeAndThread(trace.notes);
    SortByTimeAndThread(trace.handOvers);
    for (auto& [name, points] : trace.plots) std::ranges::stable_sort(points, {}, &PlotPoint::timeNs);
    PairLockEvents(draft);
    PairAsyncEdges(draft);
}

}  // namespace chika::trace::detail
