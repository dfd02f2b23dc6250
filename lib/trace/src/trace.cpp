#include <chika/trace/trace.hpp>

#include <numeric>
#include <ranges>

namespace chika::trace {

IndexLists::IndexLists(size_t owners, std::span<const Pair> pairs) : m_items(pairs.size()) {
    if (pairs.empty()) return;
    m_starts.resize(owners + 1);
    for (const auto& [owner, item] : pairs) ++m_starts[owner];
    std::partial_sum(m_starts.begin(), m_starts.end(), m_starts.begin());
    for (const auto& [owner, item] : std::views::reverse(pairs)) m_items[--m_starts[owner]] = item;
}

int64_t Trace::QueueWaitNs(const Job& job) const {
    if (job.readyNs == kNoTime || job.firstSlice == kNone) return kNoTime;
    const Slice& first = slices[job.firstSlice];
    return first.neverRan || first.cutStart ? kNoTime : std::max<int64_t>(first.startNs - job.readyNs, 0);
}

SliceIndex Trace::SliceAt(ThreadIndex thread, int64_t timeNs) const {
    const auto first = slices.begin() + threads[thread].firstSlice;
    const auto after = std::partition_point(first, slices.begin() + threads[thread].endSlice,
                                            [&](const Slice& slice) { return slice.startNs <= timeNs; });
    auto index = after == first ? kNone : static_cast<SliceIndex>(after - slices.begin() - 1);
    while (index != kNone && slices[index].endNs < timeNs) index = slices[index].enclosing;
    return index;
}

bool Trace::RunsJobs(const Thread& thread) const {
    if (fromProfiler) return thread.role == ThreadRole::Main || thread.role == ThreadRole::Worker;
    return std::any_of(slices.begin() + thread.firstSlice, slices.begin() + thread.endSlice,
                       [](const Slice& slice) { return slice.kind != SliceKind::Summary; });
}

const std::string& Trace::NameAt(ThreadIndex thread, int64_t timeNs) const {
    for (SliceIndex index = SliceAt(thread, timeNs); index != kNone; index = slices[index].enclosing) {
        const Slice& slice = slices[index];
        if (slice.kind <= SliceKind::Scope) return names[slice.job == kNone ? slice.name : jobs[slice.job].name];
    }
    return threads[thread].name;
}

const std::string& Trace::HolderOf(const LockHold& hold) const {
    return hold.thread != kNone ? NameAt(hold.thread, hold.range.startNs)
                                : NameAt(hold.releaseThread, hold.range.endNs);
}

std::span<const ThreadLink> Trace::LinksOf(ThreadIndex waiter) const {
    return std::ranges::equal_range(links, waiter, {}, &ThreadLink::waiter);
}

const SourcePlace* Trace::PlaceOf(const Slice& slice) const {
    const uint32_t place = slice.kind == SliceKind::Job ? slices[jobs[slice.job].firstSlice].place : slice.place;
    return place == kNone ? nullptr : &places[place];
}

}  // namespace chika::trace
