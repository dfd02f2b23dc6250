#include "explain/explanation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chika/trace/detail/text.hpp>
#include <numeric>

namespace chika::bench {

Subject::Subject(const trace::Recording& whole, std::optional<trace::TimeRange> part, std::optional<size_t> frame)
    : recording(whole), range(part), isOneFrame(frame.has_value()) {
    const std::vector<trace::TimeRange> frames = trace::Frames(recording.Outline());
    for (size_t place = 0; place < frames.size() && !isOneFrame; ++place) {
        if (range && frames[place].Within(*range) != frames[place]) continue;
        if (!frame || frames[place].DurationNs() > frames[*frame].DurationNs()) frame = place;
    }
    if (frame) {
        const trace::Recording::LoadedFrame loaded = recording.LoadFrame(*frame);
        detail = loaded.trace;
        detailFrame = loaded.frame;
    } else {
        const std::vector<trace::TimeRange> windows = recording.Windows(range.value_or(recording.Outline().complete));
        detail = recording.Load(windows[windows.size() / 2]);
    }
}

trace::Percentiles Explanation::FrameTimes() const {
    std::vector<int64_t> timesNs;
    timesNs.reserve(summary.frames.size());
    for (const trace::TimeRange each : summary.frames) timesNs.push_back(each.DurationNs());
    return trace::PercentilesOf(std::move(timesNs));
}

std::vector<uint64_t> Explanation::MissedFrames() const {
    std::vector<uint64_t> numbers;
    for (size_t place = 0; Outline().frameBudgetNs > 0 && place < summary.frames.size(); ++place) {
        if (summary.frames[place].DurationNs() > Outline().frameBudgetNs)
            numbers.push_back(summary.frameNumbers[place]);
    }
    return numbers;
}

std::vector<size_t> Explanation::SlowestFrames() const {
    std::vector<size_t> places(summary.frames.size());
    std::iota(places.begin(), places.end(), 0);
    std::ranges::stable_sort(places, std::greater(), [&](size_t place) { return summary.frames[place].DurationNs(); });
    places.resize(std::min<size_t>(places.size(), 5));
    return places;
}

std::string Explanation::NameOf(trace::NameIndex name) const {
    return name == trace::kNone ? "(outside jobs and scopes)" : Catalog().names[name];
}

std::string DescribeMachine(const trace::Machine& machine) {
    std::string text;
    for (const auto& [count, speed] : machine)
        text += fmt::format("{}{}{}", text.empty() ? "" : "+", count, speed == 1 ? "" : fmt::format("x{:g}", speed));
    return text;
}

uint32_t RecordedThreads(const trace::Trace& trace) {
    const auto runsJobs = [&](const trace::Thread& thread) { return trace.RunsJobs(thread); };
    return std::clamp<uint32_t>(std::ranges::count_if(trace.threads, runsJobs), 1, trace::kMaximumPredictedThreads);
}

Explanation Explain(const Subject& subject, Questions questions) {
    const trace::Recording& recording = subject.recording;
    const trace::Trace& trace = *subject.detail;
    if (questions.machines.empty() && questions.AsksWhatIf()) questions.machines = {{{RecordedThreads(trace)}}};
    Explanation result{subject, questions};
    const trace::TimeRange inDetail = trace::DefaultRange(trace).Within(subject.range.value_or(trace.activity));
    const bool isOneWindow = subject.isOneFrame && recording.IsLong();
    result.summary = trace::Summarize(recording, {.range = isOneWindow ? std::optional(inDetail) : subject.range,
                                                  .deadlines = questions.deadlines,
                                                  .progress = questions.progress});
    trace::Analysis detailed;
    if (subject.isOneFrame) {
        result.frame = trace::AnalyzeFrame(trace, subject.detailFrame.value());
        detailed = result.analysis = std::exchange(result.frame->analysis, {});
        result.summary.plots = trace::PlotsIn(trace, detailed.range);
        result.summary.notes = trace::NotesIn(trace, detailed.range);
    } else {
        result.analysis = std::exchange(result.summary.analysis, {});
        detailed = trace::Analyze(trace, inDetail);
    }
    // Advice uses the typical scheduler costs instead of measured ones, so that a file always gets the same advice,
    // here and in the viewer.
    result.advice = trace::Advise(trace, detailed);
    result.loss = trace::LossSentence(recording.Outline());
    const std::string disturbance = trace::WhyDisturbed(result.Catalog(), result.analysis);
    if (!disturbance.empty()) result.advice.clear();
    if (!disturbance.empty()) result.loss += (result.loss.empty() ? "" : " ") + disturbance;
    result.limitations = trace::Limitations(trace);
    const std::string unpredictable = trace::WhyUnpredictable(trace, detailed.range);
    if (!unpredictable.empty()) result.limitations.push_back(unpredictable + " So nothing is predicted.");
    if (!result.summary.races.partial.empty()) result.limitations.push_back(result.summary.races.partial);
    if (recording.IsLong()) {
        using trace::detail::FormatDuration;
        result.limitations.push_back(std::string("The capture is long, so ") +
                                     (isOneWindow ? "counts, hitches and races" : "advice and predictions") +
                                     " are for the part from " + FormatDuration(inDetail.startNs) + " to " +
                                     FormatDuration(inDetail.endNs) + '.');
    }

    const int64_t endNs = recording.Outline().durationNs;
    const std::shared_ptr<const trace::Trace> last = recording.Load({endNs, endNs});
    if (!subject.range || subject.range->endNs >= last->activity.endNs)
        result.unfinished = trace::FindUnfinished(*last);
    if (!subject.isOneFrame && !result.unfinished.stall.empty())
        result.advice = trace::Advise(*last, trace::Analyze(*last));
    if (!result.advice.empty() && result.advice[0].topic == trace::AdviceTopic::Stalled) {
        result.headline = result.advice[0].evidence;
    } else if (subject.detailFrame) {
        result.headline = trace::FrameSentence(trace, *subject.detailFrame);
    }

    const bool hasStalled = !result.advice.empty() && result.advice[0].topic == trace::AdviceTopic::Stalled;
    if (!unpredictable.empty()) return result;
    if (trace.fromProfiler && !hasStalled)
        result.opportunities = trace::Opportunities(trace, {.range = detailed.range});
    const trace::PredictOptions asItWas{.costs = questions.costs, .range = detailed.range};
    const trace::PredictOptions changed{questions.costs, detailed.range, questions.speedups, questions.without};
    for (const trace::Machine& machine : questions.machines) {
        result.predictions.push_back(trace::Predict(trace, machine, asItWas));
        if (questions.AsksWhatIf()) result.whatIf.push_back(trace::Predict(trace, machine, changed));
    }
    return result;
}

}  // namespace chika::bench
