#include <chika/trace/detail/assemble.hpp>

#include <chika/trace/detail/text.hpp>

#include <tuple>

namespace chika::trace::detail {
namespace {

bool ComesBefore(const Slice& a, const Slice& b) {
    return std::tie(a.thread, a.startNs, b.endNs) < std::tie(b.thread, b.startNs, a.endNs);
}

// Leaves in `open` the slices that enclose `slice`. Of two that only overlap, the one that loses less is shortened.
uint64_t CloseUpTo(Slice& slice, Trace& trace, std::vector<SliceIndex>& open) {
    uint64_t shortened = 0;
    for (; !open.empty(); open.pop_back()) {
        Slice& outer = trace.slices[open.back()];
        if (outer.endNs <= slice.startNs) continue;
        if (slice.endNs <= outer.endNs) break;
        ++shortened;
        const int64_t lostNs = std::min(slice.endNs - outer.endNs, outer.endNs - slice.startNs);
        trace.shortenedNs += std::min(lostNs, INT64_MAX - trace.shortenedNs);
        if (slice.endNs - outer.endNs < outer.endNs - slice.startNs) {
            slice.endNs = outer.endNs;
            break;
        }
        outer.endNs = slice.startNs;
    }
    return shortened;
}

uint64_t NestSlices(Thread& thread, Trace& trace) {
    uint64_t shortened = 0;
    std::vector<SliceIndex> open;
    thread.rows.clear();
    for (SliceIndex index = thread.firstSlice; index < thread.endSlice; ++index) {
        Slice& slice = trace.slices[index];
        shortened += CloseUpTo(slice, trace, open);
        if (open.size() > UINT16_MAX) throw TraceError("slices are nested deeper than the limit of 65,536");
        slice.enclosing = open.empty() ? kNone : open.back();
        slice.depth = static_cast<uint16_t>(open.size());
        if (open.size() == thread.rows.size()) thread.rows.emplace_back();
        thread.rows[open.size()].push_back(index);
        open.push_back(index);
    }
    return shortened;
}

}  // namespace

void ArrangeSlices(Trace& trace) {
    std::vector<Slice>& slices = trace.slices;
    if (!std::is_sorted(slices.begin(), slices.end(), ComesBefore)) {
        std::stable_sort(slices.begin(), slices.end(), ComesBefore);
    }
    uint64_t shortened = 0;
    SliceIndex next = 0;
    for (ThreadIndex index = 0; index < trace.threads.size(); ++index) {
        Thread& thread = trace.threads[index];
        thread.firstSlice = next;
        while (next < slices.size() && slices[next].thread == index) ++next;
        thread.endSlice = next;
        shortened += NestSlices(thread, trace);
    }
    if (shortened != 0) {
        trace.warnings.push_back("shortened " + FormatCount(shortened, "slice") + " that overlapped without nesting");
    }
}

}  // namespace chika::trace::detail
