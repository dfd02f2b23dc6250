#include "model/what_if.hpp"

#include "model/text.hpp"

namespace chika::viewer {
namespace {

std::string TitleOf(const WhatIf& whatIf) {
    std::string title = "Simulated on " + FormatCount(whatIf.threads, "thread");
    for (const auto& [name, factor] : whatIf.speedups) {
        title.append(", ").append(name).append(" ").append(FormatValue(factor)).append(" times as fast");
    }
    for (const auto& [prerequisite, dependent] : whatIf.without) {
        title.append(", ").append(dependent).append(" not after ").append(prerequisite);
    }
    return title;
}

int64_t PredictedNs(const Trace& trace, uint32_t threads, const PredictOptions& options) {
    const std::vector<Prediction> predictions = Predict(trace, std::array{threads}, options);
    if (predictions.empty()) return 0;
    return predictions[0].frameNs != 0 ? predictions[0].frameNs : predictions[0].busyNs;
}

}  // namespace

Simulation Simulate(const Extent& extent, const WhatIf& whatIf) {
    if (std::string problem = extent.WhyUnpredictable(); !problem.empty()) return {nullptr, std::move(problem)};
    const Trace& trace = extent.run->trace;
    PredictOptions options{.range = extent.range};
    try {
        Simulation simulation;
        simulation.recordedNs = extent.Frames().empty() ? extent.range.DurationNs() : extent.MedianFrameNs();
        simulation.unchangedNs = PredictedNs(trace, ThreadsThatRunJobs(trace), options);
        if (simulation.unchangedNs == 0) return {nullptr, "This range holds no work to simulate."};
        for (const auto& [name, factor] : whatIf.speedups) options.speedups.push_back({name, factor});
        for (const auto& [prerequisite, dependent] : whatIf.without)
            options.without.push_back({prerequisite, dependent});
        simulation.hasChanges = whatIf != WhatIf{ThreadsThatRunJobs(trace)};
        simulation.run =
            std::make_shared<const Run>(std::make_shared<const Trace>(PredictTimeline(trace, whatIf.threads, options)),
                                        RunOrigin{.title = TitleOf(whatIf), .isSimulated = true});
        // The timeline already has the frame times, which saves simulating once more.
        const Run& run = *simulation.run;
        simulation.predictedNs = !simulation.hasChanges ? simulation.unchangedNs
                                 : run.frames.empty()   ? PredictedNs(trace, whatIf.threads, options)
                                                        : run.medianFrameNs;
        return simulation;
    } catch (const TraceError& error) {
        return {nullptr, LabelFor(error.what())};
    }
}

WhatIfChoices ChoicesIn(const Extent& extent) {
    const Trace& trace = extent.run->trace;
    WhatIfChoices choices;
    if (!extent.WhyUnpredictable().empty()) return choices;
    choices.names = Opportunities(trace, {.range = extent.range});
    std::set<std::string> listed;
    for (const Opportunity& each : choices.names) listed.insert(each.name);
    for (const NameTimes& times : TimesByName(trace, extent.range)) {
        const std::string& name = trace.names[times.name];
        if (times.namesJob && !listed.contains(name)) choices.names.push_back({name, 0, std::nullopt});
    }

    std::set<std::pair<NameIndex, NameIndex>> dependencies;
    for (const SliceIndex index : extent.Slices()) {
        const Slice& slice = trace.slices[index];
        if (slice.kind != SliceKind::Job || trace.jobs[slice.job].firstSlice != index) continue;
        for (const JobIndex prerequisite : trace.prerequisites[slice.job]) {
            if (trace.jobs[prerequisite].finishNs < extent.range.startNs) continue;
            dependencies.emplace(trace.jobs[prerequisite].name, trace.jobs[slice.job].name);
        }
    }
    for (const auto& [prerequisite, dependent] : dependencies) {
        choices.dependencies.emplace_back(trace.names[prerequisite], trace.names[dependent]);
    }
    std::ranges::sort(choices.dependencies, {}, [](const NamePair& each) { return std::tie(each.second, each.first); });
    return choices;
}

uint32_t ThreadsThatRunJobs(const Trace& trace) {
    const auto count = std::ranges::count_if(trace.threads, [&](const Thread& each) { return trace.RunsJobs(each); });
    return std::max(static_cast<uint32_t>(count), 1U);
}

uint32_t StepThreadCount(uint32_t threads, Direction direction) {
    constexpr std::array<uint32_t, 16> kCounts{1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256};
    if (direction == Direction::Back) return threads <= 1 ? 1 : std::ranges::lower_bound(kCounts, threads)[-1];
    return threads >= kCounts.back() ? threads : *std::ranges::upper_bound(kCounts, threads);
}

}  // namespace chika::viewer
