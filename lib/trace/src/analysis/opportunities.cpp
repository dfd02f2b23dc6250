// What to optimise first.
#include "analysis/typical_frames.hpp"
#include "graph/simulation.hpp"
#include "graph/what_if.hpp"

namespace chika::trace {

std::vector<Opportunity> Opportunities(const Trace& trace, const PredictOptions& options) {
    using namespace detail;
    // Each name takes a simulation, so only those with the most work are tried.
    constexpr size_t kMostNames = 16;
    constexpr size_t kMostFrames = 31;
    constexpr int64_t kSmallGainsInFrame = 200;  // under 0.5% is not worth listing

    PredictOptions typical = options;
    typical.range = TypicalFramesOf(trace, options.range.value_or(DefaultRange(trace)), kMostFrames);
    const WorkGraph graph = GraphToPredict(trace, typical);
    const Machine machine{{ThreadsIn(trace, *typical.range)}};
    const auto timeOf = [&](const WorkGraph& each) {
        const Prediction totals = Simulate(trace, each, machine, options.costs).totals;
        return totals.frameNs != 0 ? totals.frameNs : totals.busyNs;
    };

    std::map<NameIndex, std::pair<int64_t, SliceIndex>> workOfName;
    for (const Step& step : graph.steps) {
        if (step.workNs > 0) workOfName.try_emplace(step.name, 0, step.slice).first->second.first += step.workNs;
    }
    std::vector<std::pair<NameIndex, std::pair<int64_t, SliceIndex>>> names(workOfName.begin(), workOfName.end());
    std::ranges::stable_sort(names, std::greater(), [](const auto& each) { return each.second.first; });
    names.resize(std::min(names.size(), kMostNames));

    const int64_t beforeNs = timeOf(graph);
    std::vector<Opportunity> found;
    for (const auto& [name, work] : names) {
        WorkGraph halved = graph;
        for (Step& step : halved.steps) step.workNs /= step.name == name ? 2 : 1;
        Opportunity opportunity{trace.names[name], beforeNs - timeOf(halved)};
        if (opportunity.gainNs <= beforeNs / kSmallGainsInFrame) continue;
        const Slice& slice = trace.slices[work.second];
        const SliceIndex named = slice.job == kNone ? work.second : trace.jobs[slice.job].firstSlice;
        if (const SourcePlace* place = named == kNone ? nullptr : trace.PlaceOf(trace.slices[named]))
            opportunity.place = *place;
        found.push_back(std::move(opportunity));
    }
    std::ranges::stable_sort(found, std::greater(), &Opportunity::gainNs);
    return found;
}

}  // namespace chika::trace
