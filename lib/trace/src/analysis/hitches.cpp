// Why a frame was slower than the median one.
#include <chika/trace/detail/text.hpp>

#include "analysis/frame_list.hpp"
#include "sweep.hpp"

#include <set>

namespace chika::trace {
namespace detail {
namespace {

using TimeByName = std::map<std::string, int64_t>;

constexpr const char* kPreemption = "(preemption)";

// A frame's time by name, measured in two ways: along its HoldChain, and over all threads. The cause of a hitch may
// show in either.
struct FrameTimes {
    FrameTimes(const Trace& trace, TimeRange frame) : heldBy(SumHoldSteps(trace, HoldChain(trace, frame))) {
        for (const HeldBy& part : heldBy) {
            onChain[part.reason == HoldReason::Preempted ? kPreemption : part.name] += part.ns;
            if (part.reason == HoldReason::Waiting || part.reason == HoldReason::Lock) awaited.insert(part.name);
        }
        std::map<NameIndex, int64_t> byIndex;
        for (ThreadIndex thread = 0; thread < trace.threads.size(); ++thread) {
            if (!trace.RunsJobs(trace.threads[thread]) && thread != trace.frameThread) continue;
            Sweep(trace, thread, frame, kIgnoreSlice, kIgnoreSlice, [&](TimeRange stretch, SliceIndex index) {
                if (index == kNone || !IsWork(trace.slices[index])) return;
                SplitByCpuState(trace.threads[thread], stretch, [&](TimeRange part, CpuState state) {
                    byIndex[state == CpuState::Preempted ? kNone : OwnerName(trace, trace.slices[index])] +=
                        part.DurationNs();
                });
            });
        }
        for (const auto& [name, ns] : byIndex) onThreads[name == kNone ? kPreemption : trace.names[name]] = ns;
    }

    std::vector<HeldBy> heldBy;
    TimeByName onChain;
    std::set<std::string> awaited;  // on the chain, though not running
    TimeByName onThreads;           // of jobs and scopes, wherever they ran
};

int64_t Rise(const TimeByName& slow, const TimeByName& median, const std::string& name) {
    const auto timeIn = [&](const TimeByName& times) { return times.contains(name) ? times.at(name) : 0; };
    return timeIn(slow) - timeIn(median);
}

struct Cause {
    std::string name;
    int64_t riseNs = INT64_MIN;
    bool onChain = true;
};

// A loop also takes longer on the chain if it merely had fewer threads. In that case the cause is whatever occupied
// those threads.
Cause CauseOf(const FrameTimes& slow, const FrameTimes& median) {
    Cause held;
    for (const auto& [name, ns] : slow.onChain) {
        int64_t riseNs = Rise(slow.onChain, median.onChain, name);
        const bool ran = slow.onThreads.contains(name) && name != kPreemption && !slow.awaited.contains(name);
        if (ran) riseNs = std::min(riseNs, Rise(slow.onThreads, median.onThreads, name));
        if (riseNs > held.riseNs) held = {name, riseNs};
    }
    Cause beside;
    for (const auto& [name, ns] : slow.onThreads) {
        const int64_t riseNs = Rise(slow.onThreads, median.onThreads, name);
        if (riseNs > beside.riseNs) beside = {name, riseNs, false};
    }
    int64_t medianNs = 0;
    for (const auto& [name, ns] : median.onChain) medianNs += ns;
    int64_t lostNs = -medianNs;
    for (const auto& [name, ns] : slow.onChain) lostNs += ns;
    // If a usual frame misses the budget, the cause is what takes most of it, and not what has grown.
    constexpr int64_t kUsualFramesWithin = 10;  // a tenth of the median
    if (lostNs < medianNs / kUsualFramesWithin && !slow.onChain.empty()) {
        const auto& [name, ns] =
            *std::ranges::max_element(slow.onChain, {}, [](const auto& each) { return each.second; });
        return {name, ns};
    }
    return held.riseNs >= lostNs / 2 || held.riseNs >= beside.riseNs || held.name == beside.name ? held : beside;
}

}  // namespace

std::string ClauseFor(const Trace& trace, const HeldBy& part) {
    const std::string name = Quote(part.name);
    const std::string time = FormatDuration(part.ns);
    switch (part.reason) {
        case HoldReason::Running: return name + " ran for " + time + " of it";
        case HoldReason::Blocked: return name + " was blocked for " + time + " of it";
        case HoldReason::Preempted: return "the system took the processor from " + name + " for " + time;
        case HoldReason::ThreadBusy:
            return name + " kept " + trace.threads[part.thread].name + " busy for " + time +
                   (part.other.empty() ? " after its wait was over" : " while " + Quote(part.other) + " was ready");
        case HoldReason::Lock:
            return "it waited " + time + " for the lock " + name +
                   (part.other.empty() ? "" : ", held by " + Quote(part.other));
        case HoldReason::Waiting: return "it waited " + time + " for " + name;
        case HoldReason::OwnCode: return part.name + " took " + time + " of it";
        case HoldReason::WakeUp: return "waking threads took " + time + " of it";
        case HoldReason::Scheduling: break;
    }
    return "the scheduler took " + time + " of it";
}

namespace {

std::string WhatHeld(const Trace& trace, const FrameList& frames, TimeRange frame) {
    const FrameTimes times(trace, frame);
    if (!frames.IsHitch(frame)) return ClauseFor(trace, times.heldBy.front());
    const Cause cause = CauseOf(times, FrameTimes(*frames.typical.trace, frames.typical.range));
    const auto part = std::ranges::find_if(times.heldBy, [&](const HeldBy& each) {
        return (each.reason == HoldReason::Preempted ? kPreemption : each.name) == cause.name;
    });
    if (cause.onChain) return ClauseFor(trace, *part);
    if (cause.name == kPreemption)
        return "the system took processors from its threads for " + FormatDuration(cause.riseNs);
    return Quote(cause.name) + " took " + FormatDuration(cause.riseNs) +
           " more of the threads' time, and left less for the rest";
}

}  // namespace

std::vector<Hitch> HitchesAmong(const Trace& trace, std::span<const TimeRange> frames, size_t firstPlace) {
    if (frames.empty() || trace.frameThread == kNone) return {};
    const FrameList list(trace);
    const FrameTimes median(*list.typical.trace, list.typical.range);
    std::map<std::string, Hitch> byCause;
    for (size_t place = 0; place < frames.size(); ++place) {
        if (!list.IsHitch(frames[place])) continue;
        // A frame that is longer than a whole window is judged by its beginning.
        const TimeRange known = trace.isWindow ? frames[place].Within(trace.complete) : frames[place];
        Hitch& hitch = byCause[CauseOf(FrameTimes(trace, known), median).name];
        hitch.frames.push_back(firstPlace + place);
        hitch.lostNs += frames[place].DurationNs() - list.AllowedNs();
    }
    std::vector<Hitch> hitches;
    for (auto& [cause, hitch] : byCause) {
        hitch.cause = cause;
        hitch.byProgram = cause != kPreemption && cause != "(wake-up)" && cause != "(scheduler)";
        hitches.push_back(std::move(hitch));
    }
    return hitches;
}

}  // namespace detail

std::vector<Hitch> Hitches(const Trace& trace) {
    std::vector<Hitch> hitches = detail::HitchesAmong(trace, Frames(trace), 0);
    std::ranges::stable_sort(hitches, std::greater(), &Hitch::lostNs);
    return hitches;
}

std::string FrameSentence(const Trace& trace, size_t frame) {
    using detail::FormatDuration;
    const detail::FrameList frames(trace);
    const TimeRange range = frames.all.at(frame);
    const bool isOpen = frames.lastIsOpen && frame + 1 == frames.all.size();
    std::string text = "Frame " + std::to_string(frames.numbers[frame]) +
                       (isOpen ? " had not ended after " : " took ") + FormatDuration(range.DurationNs());
    if (frames.IsHitch(range)) {
        text += frames.budgetNs > 0 ? ", against a budget of " + FormatDuration(frames.budgetNs)
                                    : ", against a median of " + FormatDuration(frames.MedianNs());
    }
    return text + ": " + detail::WhatHeld(trace, frames, range) + '.';
}

}  // namespace chika::trace
