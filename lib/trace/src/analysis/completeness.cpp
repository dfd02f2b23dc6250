// What a trace lacks, and what it therefore cannot tell.
#include <chika/trace/advice.hpp>
#include <chika/trace/detail/text.hpp>

#include <cmath>
#include <set>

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

std::string WhyDisturbed(const Trace& trace, const Analysis& analysis) {
    constexpr double kMostPreemptedShare = 0.25;
    double preemptedNs = 0;
    double allNs = 0;
    for (const ThreadTimes& times : analysis.threads) {
        // Background threads have a low priority, so they are expected to be preempted.
        if (trace.threads[times.thread].role == ThreadRole::Background) continue;
        preemptedNs += static_cast<double>(times.preemptedNs);
        allNs += static_cast<double>(times.runningNs + times.blockedNs + times.preemptedNs);
    }
    if (preemptedNs <= kMostPreemptedShare * allNs) return {};
    return "The system took the processor from the program for " + detail::FormatShare(preemptedNs / allNs) +
           " of its work, so no advice is drawn. Record again with other programs closed, or with fewer threads.";
}

std::vector<std::string> Limitations(const Trace& trace) {
    using detail::FormatCount;
    std::vector<std::string> notes;
    if (trace.droppedEvents != 0) {
        notes.push_back("The capture dropped " + FormatCount(trace.droppedEvents, "event") +
                        ". It keeps more with a `file`, a larger memoryLimit or no eventsPerThread.");
    }
    if (!trace.fromProfiler) {
        notes.emplace_back(
            "This trace is from another tool. Its outermost slices are taken as jobs and its flows as dependencies; "
            "it shows no queues, waits or sleeps, so there is no advice.");
    }
    const auto isSpawned = [](const Job& job) { return job.scheduledBy != kNone; };
    if (trace.jobs.empty()) {
        notes.emplace_back("The trace has no jobs.");
    } else if (trace.prerequisites.ItemCount() + trace.children.ItemCount() == 0 &&
               std::ranges::none_of(trace.jobs, isSpawned)) {
        notes.emplace_back(
            "The trace has no dependencies between jobs, so the critical path and predictions take them as "
            "independent, but for any recorded waits.");
    }
    std::set<std::pair<ThreadIndex, NameIndex>> seen;
    for (const ThreadLink& link : trace.links) {
        if (!link.isInferred || !seen.insert({link.waiter, link.name}).second) continue;
        notes.push_back("It is inferred from the timing that " + trace.threads[link.waiter].name + " waits for " +
                        trace.threads[link.signaller].name +
                        (link.name == 0 ? "" : " in " + detail::Quote(trace.names[link.name])) +
                        ". CHIKA_SIGNAL and CHIKA_AWAIT would make that certain.");
    }
    return notes;
}

}  // namespace chika::trace
