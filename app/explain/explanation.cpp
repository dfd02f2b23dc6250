#include "explain/explanation.hpp"

#include <algorithm>
#include <numeric>

namespace chika::bench {

size_t Explanation::ThreadsWithSlices() const {
    return std::ranges::count_if(trace.threads, [](const trace::Thread& thread) { return !thread.rows.empty(); });
}

trace::Percentiles Explanation::FrameTimes() const {
    std::vector<int64_t> timesNs;
    timesNs.reserve(frames.size());
    for (const trace::TimeRange each : frames) timesNs.push_back(each.DurationNs());
    return trace::PercentilesOf(std::move(timesNs));
}

std::vector<size_t> Explanation::SlowestFrames() const {
    std::vector<size_t> numbers(frames.size());
    std::iota(numbers.begin(), numbers.end(), 0);
    std::ranges::stable_sort(numbers, std::greater(), [&](size_t number) { return frames[number].DurationNs(); });
    numbers.resize(std::min<size_t>(numbers.size(), 5));
    return numbers;
}

std::span<const trace::Note> Explanation::Notes() const {
    if (!frame) return trace.notes;
    return {std::ranges::lower_bound(trace.notes, analysis.range.startNs, {}, &trace::Note::timeNs),
            std::ranges::upper_bound(trace.notes, analysis.range.endNs, {}, &trace::Note::timeNs)};
}

std::vector<PlotSummary> Explanation::Plots() const {
    std::vector<PlotSummary> summaries;
    for (const auto& [name, points] : trace.plots) {
        PlotSummary summary{name};
        for (const auto& [timeNs, value] : points) {
            if (frame && !analysis.range.Contains(timeNs)) continue;
            if (summary.count == 0) summary.least = summary.most = value;
            summary = {name, summary.count + 1, std::min(summary.least, value), std::max(summary.most, value), value};
        }
        if (summary.count > 0) summaries.push_back(summary);
    }
    return summaries;
}

std::string Explanation::NameOf(trace::NameIndex name) const {
    return name == trace::kNone ? "(outside jobs and scopes)" : trace.names[name];
}

uint32_t RecordedThreads(const trace::Trace& trace) {
    const auto runsJobs = [&](const trace::Thread& thread) { return trace.RunsJobs(thread); };
    return std::clamp<uint32_t>(std::ranges::count_if(trace.threads, runsJobs), 1, trace::kMaximumPredictedThreads);
}

Explanation Explain(const trace::Trace& trace, Questions questions) {
    if (questions.threads.empty() && questions.AsksWhatIf()) questions.threads = {RecordedThreads(trace)};
    Explanation result{trace, questions};
    result.frames = trace::Frames(trace);
    if (questions.frame) {
        result.frame = trace::AnalyzeFrame(trace, *questions.frame);
        result.analysis = std::exchange(result.frame->analysis, {});
    } else {
        result.analysis = trace::Analyze(trace);
    }
    // With the typical costs, so that one file always draws the same advice, here and in the viewer.
    result.advice = trace::Advise(trace, result.analysis);
    result.limitations = trace::Limitations(trace);
    result.hitches = trace::Hitches(trace);
    result.races = trace::FindRaces(trace);
    if (!result.races.partial.empty()) result.limitations.push_back(result.races.partial);
    result.unfinished = trace::FindUnfinished(trace);
    if (!result.advice.empty() && result.advice[0].topic == trace::AdviceTopic::Stalled) {
        result.headline = result.unfinished.stall;
    } else if (!result.frames.empty()) {
        result.headline = trace::FrameSentence(trace, questions.frame.value_or(result.SlowestFrames()[0]));
    }

    if (questions.threads.empty()) return result;
    trace::PredictOptions options{.costs = questions.costs, .range = result.analysis.range};
    result.predictions = trace::Predict(trace, questions.threads, options);
    options.speedups = questions.speedups;
    options.without = questions.without;
    if (questions.AsksWhatIf()) result.whatIf = trace::Predict(trace, questions.threads, options);
    return result;
}

}  // namespace chika::bench
