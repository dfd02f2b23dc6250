#include <chika/trace/analysis.hpp>
#include <chika/trace/detail/text.hpp>

#include <cmath>

namespace chika::trace {

std::string LossSentence(const Trace& trace) {
    using detail::FormatDuration;
    if (trace.droppedEvents == 0)
        return trace.cutOff ? "The file is cut off: it holds the first " + FormatDuration(trace.durationNs) + '.' : "";
    const double share =
        static_cast<double>(trace.complete.DurationNs()) / static_cast<double>(std::max<int64_t>(trace.durationNs, 1));
    return "The capture lost " + detail::FormatCount(trace.droppedEvents, "event") + ", so only " +
           detail::FormatFixed(std::floor(share * 100), 0) + "% of its " + FormatDuration(trace.durationNs) +
           " is whole and analysed, from " + FormatDuration(trace.complete.startNs) + " to " +
           FormatDuration(trace.complete.endNs) + '.';
}

std::string WhyIncomplete(const Trace& trace) {
    // Other tools round their times and leave the last few slices open, which changes no figure that matters.
    constexpr double kToleratedShare = 0.01;

    if (trace.droppedEvents > 0) {
        return "lost " + detail::FormatCount(trace.droppedEvents, "event") +
               ": give the capture more memory, or record a shorter run";
    }
    if (trace.cutOff) return "is cut off: let the program finish writing it, up to the closing bracket if it is JSON";
    if (static_cast<double>(trace.unusableEvents) > kToleratedShare * static_cast<double>(trace.slices.size())) {
        return "has " + detail::FormatCount(trace.unusableEvents, "slice") +
               " with no usable start or duration: write both for every slice";
    }
    double outermostNs = 0;
    for (const Slice& slice : trace.slices)
        outermostNs += slice.depth == 0 ? static_cast<double>(slice.DurationNs()) : 0;
    if (static_cast<double>(trace.shortenedNs) > kToleratedShare * outermostNs) {
        return "has slices that overlap without nesting, and " + detail::FormatDuration(trace.shortenedNs) +
               " of them cannot be counted: give work that runs side by side different thread ids";
    }
    return {};
}

}  // namespace chika::trace
