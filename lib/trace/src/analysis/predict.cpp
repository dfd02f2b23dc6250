#include <chika/trace/analysis.hpp>
#include <chika/trace/detail/text.hpp>
#include <chika/trace/frames.hpp>
#include <chika/trace/predict.hpp>

#include "graph/simulation.hpp"
#include "graph/what_if.hpp"
#include "sweep.hpp"

namespace chika::trace {
namespace detail {
namespace {

void CheckMachine(const Machine& machine) {
    uint64_t threads = 0;
    for (const auto& [count, speed] : machine) {
        if (!(speed >= 0.01 && speed <= 100)) throw TraceError("a core's speed must be from 0.01 to 100");
        threads += count;
    }
    if (threads == 0 || threads > kMaximumPredictedThreads)
        throw TraceError("a prediction needs from 1 to " + FormatCount(kMaximumPredictedThreads, "thread"));
}

std::vector<Prediction> PredictOn(const Trace& trace, std::span<const Machine> machines,
                                  const PredictOptions& options) {
    std::ranges::for_each(machines, CheckMachine);
    const bool isOneFrame = options.range && std::ranges::count(Frames(trace), *options.range) != 0;
    UnawaitedJobs unawaited;
    WorkGraph graph = GraphToPredict(trace, options, &unawaited);
    const auto simulate = [&](const Machine& machine) {
        Prediction totals = Simulate(trace, graph, machine, options.costs).totals;
        if (isOneFrame && totals.frameNs != 0) totals.wallNs = totals.busyNs = totals.frameNs;
        return totals;
    };
    std::vector<Prediction> predictions(machines.size());
    std::ranges::transform(machines, predictions.begin(), simulate);
    if (unawaited.onMain.empty()) return predictions;

    constexpr int64_t kSmallChangesInRun = 50;  // a change under 2% is not worth reporting
    for (const JobIndex job : unawaited.onMain) graph.placements[job].first = JobTarget::WorkerOnly;
    const JobIndex longest =
        std::ranges::max(unawaited.onMain, {}, [&](JobIndex job) { return WorkOf(graph, graph.tasksOfJob[job][0]); });
    for (size_t index = 0; index < machines.size(); ++index) {
        Prediction& prediction = predictions[index];
        const int64_t otherNs = prediction.threads == 1 ? prediction.busyNs : simulate(machines[index]).busyNs;
        if (std::abs(otherNs - prediction.busyNs) <= prediction.busyNs / kSmallChangesInRun) continue;
        prediction.otherBusyNs = otherNs;
        prediction.pickUp = "This depends on who picks up " + Quote(trace.names[trace.jobs[longest].name]) +
                            ". Here the main thread does, and a worker might.";
    }
    return predictions;
}

}  // namespace
}  // namespace detail

std::vector<Prediction> Predict(const Trace& trace, std::span<const uint32_t> threadCounts,
                                const PredictOptions& options) {
    std::vector<Machine> machines;
    machines.reserve(threadCounts.size());
    for (const uint32_t threads : threadCounts) machines.push_back({{threads}});
    return detail::PredictOn(trace, machines, options);
}

Prediction Predict(const Trace& trace, const Machine& machine, const PredictOptions& options) {
    return detail::PredictOn(trace, {&machine, 1}, options).at(0);
}

std::string WhyUnpredictable(const Trace& trace, TimeRange range) {
    if (trace.frameThread == kNone) return {};
    int64_t framesNs = 0;
    int64_t blockedNs = 0;
    const Thread& thread = trace.threads[trace.frameThread];
    const std::span<const ThreadLink> links = trace.LinksOf(trace.frameThread);
    const auto addIfUnexplained = [&](TimeRange part, CpuState state) {
        const auto link =
            std::ranges::lower_bound(links, part.endNs, {}, [](const ThreadLink& each) { return each.wait.endNs; });
        if (state == CpuState::Blocked && (link == links.end() || link->wait.startNs > part.startNs))
            blockedNs += part.DurationNs();
    };
    for (const TimeRange frame : Frames(trace)) {
        if (frame.Within(range) != frame) continue;
        framesNs += frame.DurationNs();
        detail::Sweep(trace, trace.frameThread, frame, detail::kIgnoreSlice, detail::kIgnoreSlice,
                      [&](TimeRange stretch, SliceIndex index) {
                          const Slice* slice = index == kNone ? nullptr : &trace.slices[index];
                          if (slice == nullptr || (slice->kind == SliceKind::Scope && slice->job == kNone))
                              detail::SplitByCpuState(thread, stretch, addIfUnexplained);
                      });
    }
    if (blockedNs * 2 <= framesNs) return {};
    return thread.name + " is blocked for " +
           detail::FormatShare(static_cast<double>(blockedNs) / static_cast<double>(framesNs)) +
           " of its frames, and the trace does not show what for. If that is pacing, call FrameEndMark before it; if "
           "it "
           "waits for a thread, add CHIKA_SIGNAL and CHIKA_AWAIT.";
}

}  // namespace chika::trace
