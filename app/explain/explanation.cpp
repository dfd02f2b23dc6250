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

std::string Explanation::NameOf(trace::NameIndex name) const {
    return name == trace::kNone ? "(outside jobs and scopes)" : trace.names[name];
}

uint32_t RecordedThreads(const trace::Trace& trace) {
    const auto runsJobs = [&](const trace::Thread& thread) {
        return trace.fromProfiler ? thread.role != trace::ThreadRole::Other : !thread.rows.empty();
    };
    return std::clamp<uint32_t>(std::ranges::count_if(trace.threads, runsJobs), 1, trace::kMaximumPredictedThreads);
}

Explanation Explain(const trace::Trace& trace, Questions questions) {
    if (questions.threads.empty() && !questions.speedups.empty()) questions.threads = {RecordedThreads(trace)};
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

    if (questions.threads.empty()) return result;
    trace::PredictOptions options{.costs = questions.costs, .range = result.analysis.range};
    result.predictions = trace::Predict(trace, questions.threads, options);
    options.speedups = questions.speedups;
    if (!options.speedups.empty()) result.whatIf = trace::Predict(trace, questions.threads, options);
    return result;
}

}  // namespace chika::bench
