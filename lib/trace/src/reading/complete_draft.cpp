#include "reading/draft.hpp"

#include <chika/trace/detail/text.hpp>

#include "sweep.hpp"

#include <tuple>

namespace chika::trace::detail {
namespace {

// Every sum of times in the analysis is at most the duration multiplied by the number of rows, so that product must fit
// in 64 bits.
void CheckDuration(double durationNs, size_t rows) {
    if (durationNs * static_cast<double>(rows) <= 2e18) return;
    throw TraceError("the trace spans " + FormatFixed(durationNs / 86400e9, 0) +
                     " days, and all its rows together more than the limit of 63 years; do its events share a clock?");
}

void AddArguments(Trace& trace, Slice& slice, uint32_t more) {
    if (more == kNone) return;
    if (slice.arguments == kNone) {
        slice.arguments = more;
    } else {
        std::ranges::move(trace.arguments[more], std::back_inserter(trace.arguments[slice.arguments]));
    }
}

// An end closes the innermost open slice of its name, and with it any slices inside that one whose own ends are
// missing. An end with no name, or with a name that no "B" has, closes the innermost slice.
void PairSliceEdges(Draft& draft) {
    std::stable_sort(draft.sliceEdges.begin(), draft.sliceEdges.end(), [](const SliceEdge& a, const SliceEdge& b) {
        return std::tie(a.thread, a.timeNs) < std::tie(b.thread, b.timeNs);
    });
    Trace& trace = draft.trace;
    std::vector<bool> namesBeginning(trace.names.size());
    for (const SliceEdge& edge : draft.sliceEdges) {
        if (edge.begins != kNone) namesBeginning[trace.slices[edge.begins].name] = true;
    }
    std::vector<SliceIndex> open;
    std::vector<uint32_t> openOfName(trace.names.size());
    const auto pop = [&]() -> Slice& {
        Slice& slice = trace.slices[open.back()];
        open.pop_back();
        --openOfName[slice.name];
        return slice;
    };
    uint64_t strays = 0;
    uint64_t endedFromOutside = 0;
    for (const SliceEdge& edge : draft.sliceEdges) {
        while (!open.empty() && trace.slices[open.back()].thread != edge.thread) pop();
        const bool named = edge.name != 0 && namesBeginning[edge.name];
        if (edge.begins != kNone) {
            open.push_back(edge.begins);
            ++openOfName[trace.slices[edge.begins].name];
        } else if (open.empty() || (named && openOfName[edge.name] == 0)) {
            ++strays;
        } else {
            for (; named && trace.slices[open.back()].name != edge.name; ++endedFromOutside) pop().endNs = edge.timeNs;
            Slice& slice = pop();
            slice.endNs = edge.timeNs;
            AddArguments(trace, slice, edge.arguments);
        }
    }
    draft.sliceEdges = {};
    trace.unusableEvents += strays;
    if (endedFromOutside != 0) {
        trace.warnings.push_back(FormatCount(endedFromOutside, "slice") +
                                 " had no end, and last to that of the slice around");
    }

    uint64_t unended = 0;
    for (Slice& slice : trace.slices) {
        if (slice.endNs != kNoTime) continue;
        slice.endNs = draft.span.endNs;
        slice.cutEnd = true;
        ++unended;
    }
    if (strays != 0) trace.warnings.push_back("skipped " + FormatCount(strays, "event") + R"(: "E" with no "B")");
    if (unended != 0)
        trace.warnings.push_back(FormatCount(unended, "slice") + " had no end, so the end of the trace was used");
}

// The profiler's times already count from the start of its capture.
void StartClockAtZero(Draft& draft) {
    Trace& trace = draft.trace;
    const int64_t originNs = trace.fromProfiler ? std::min<int64_t>(draft.span.startNs, 0) : draft.span.startNs;
    CheckDuration(static_cast<double>(draft.span.endNs) - static_cast<double>(originNs), 1);
    const auto shift = [&](auto&... times) { ((times -= times == kNoTime ? 0 : originNs), ...); };
    for (Slice& slice : trace.slices) shift(slice.startNs, slice.endNs);
    for (Job& job : trace.jobs) shift(job.submitNs, job.readyNs);
    for (int64_t& mark : trace.frameMarks) shift(mark);
    for (int64_t& mark : trace.frameEnds) shift(mark);
    for (Resumption& resumption : draft.resumptions) shift(resumption.startNs, resumption.earlierStartNs);
    const auto shiftEach = [&](auto& items) {
        for (auto& item : items) shift(item.timeNs);
    };
    shiftEach(trace.steals);
    shiftEach(trace.signals);
    shiftEach(trace.accesses);
    shiftEach(trace.notes);
    shiftEach(trace.handOvers);
    for (const auto& [timeNs, number] : std::exchange(trace.frameNumbers, {}))
        trace.frameNumbers[timeNs - originNs] = number;
    shiftEach(draft.flowPoints);
    shiftEach(draft.lockEvents);
    shiftEach(draft.asyncEdges);
    for (auto& [name, points] : trace.plots) shiftEach(points);
    for (Thread& thread : trace.threads) {
        for (TimeOffCpu& each : thread.offCpu) shift(each.range.startNs, each.range.endNs);
    }
    trace.durationNs = std::max(trace.durationNs, draft.span.endNs - originNs);
}

void GiveSlicesTheirJobs(Trace& trace) {
    const auto isJob = [](const Slice& slice) { return slice.kind == SliceKind::Job; };
    const bool marksJobs = trace.fromProfiler || std::any_of(trace.slices.begin(), trace.slices.end(), isJob);
    for (Slice& slice : trace.slices) {
        const bool outermost = slice.enclosing == kNone || trace.slices[slice.enclosing].kind == SliceKind::Summary;
        if (!marksJobs && outermost && slice.kind == SliceKind::Scope) slice.kind = SliceKind::Job;
        if (isJob(slice) && slice.job == kNone) {
            slice.job = static_cast<JobIndex>(trace.jobs.size());
            trace.jobs.push_back({.name = slice.name, .number = slice.job + 1});
        } else if (!outermost && (slice.kind == SliceKind::Scope || IsBlockedWait(slice))) {
            const Slice& outer = trace.slices[slice.enclosing];
            if (outer.kind != SliceKind::Wait && !slice.destroysCaptures) slice.job = outer.job;
        }
    }
}

// JSON that was written one window at a time may give the start of the earlier slice a few nanoseconds too early.
SliceIndex FindParkedStretch(const Trace& trace, SliceIndex later, int64_t startNs) {
    constexpr int64_t kSlackNs = 64;
    const Slice& slice = trace.slices[later];
    const auto isIt = [&](const Slice& before) {
        return before.parked && before.kind == slice.kind && before.job == slice.job && before.name == slice.name;
    };
    if (const SliceIndex at = trace.SliceAt(slice.thread, startNs); at < later && isIt(trace.slices[at])) return at;
    const auto end = trace.slices.begin() + later;
    auto next = std::ranges::lower_bound(trace.slices.begin() + trace.threads[slice.thread].firstSlice, end, startNs,
                                         {}, &Slice::startNs);
    for (int tried = 0; next != end && next->startNs <= startNs + kSlackNs && tried < kSlackNs; ++next, ++tried) {
        if (isIt(*next)) return static_cast<SliceIndex>(next - trace.slices.begin());
    }
    return kNone;
}

void JoinParkedStretches(Draft& draft) {
    Trace& trace = draft.trace;
    for (const auto& [thread, startNs, earlierStartNs] : draft.resumptions) {
        if (const SliceIndex later = trace.SliceAt(thread, startNs); later != kNone)
            trace.slices[later].resumes = FindParkedStretch(trace, later, earlierStartNs);
    }
}

// The slices of that name become the frames, on the thread that has the most of them.
void MarkFramesBySlices(Trace& trace, const std::string& name) {
    std::vector<std::vector<TimeRange>> byThread(trace.threads.size());
    for (const Slice& slice : trace.slices) {
        std::vector<TimeRange>& frames = byThread[slice.thread];
        const bool isNested = !frames.empty() && slice.startNs < frames.back().endNs;
        if (trace.names[slice.name] == name && !slice.cutStart && !slice.cutEnd && !isNested)
            frames.push_back({slice.startNs, slice.endNs});
    }
    const auto most = std::ranges::max_element(byThread, {}, [](const auto& frames) { return frames.size(); });
    if (most == byThread.end() || most->empty()) {
        if (trace.frameMarks.empty()) throw TraceError("no slice or instant is named " + Quote(name));
        return;
    }
    trace.frameThread = static_cast<ThreadIndex>(most - byThread.begin());
    trace.frameMarks = trace.frameEnds = {};
    trace.frameNumbers = {};
    for (const TimeRange frame : *most) {
        trace.frameMarks.push_back(frame.startNs);
        trace.frameEnds.push_back(frame.endNs);
    }
}

// The file leaves out the submission of a job that was ready at once.
void FillInSubmissions(Trace& trace) {
    for (Job& job : trace.jobs) {
        if (job.submitNs != kNoTime) continue;
        job.submitUnknown |= job.readyNs == kNoTime;
        job.submitNs = job.readyNs;
        job.submitThread = job.readyThread;
    }
}

}  // namespace

Trace CompleteDraft(Draft draft) {
    Trace& trace = draft.trace;
    if (draft.span.startNs > draft.span.endNs) draft.span = {};
    if (trace.cutOff) trace.warnings.insert(trace.warnings.begin(), kCutOffWarning);
    PairSliceEdges(draft);
    StartClockAtZero(draft);
    ArrangeSlices(trace);
    size_t rows = 0;
    for (const Thread& thread : trace.threads) rows += thread.rows.size() + 1;
    CheckDuration(static_cast<double>(trace.durationNs), rows);

    GiveSlicesTheirJobs(trace);
    JoinParkedStretches(draft);
    FillInSubmissions(trace);
    BindFlows(draft);
    ArrangeAnnotations(draft);
    if (!draft.frameMark.empty()) MarkFramesBySlices(trace, draft.frameMark);
    LinkJobs(trace, std::move(draft.dependencies));
    LinkThreads(trace);
    return std::move(trace);
}

}  // namespace chika::trace::detail
