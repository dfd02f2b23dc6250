#include <chika/trace/analysis.hpp>
#include <chika/trace/detail/text.hpp>
#include <chika/trace/frames.hpp>
#include <chika/trace/predict.hpp>

#include "graph/simulation.hpp"
#include "graph/what_if.hpp"

namespace chika::trace {

std::vector<Prediction> Predict(const Trace& trace, std::span<const uint32_t> threadCounts,
                                const PredictOptions& options) {
    using namespace detail;
    const TimeRange range = options.range.value_or(DefaultRange(trace));
    const bool isOneFrame = std::ranges::count(Frames(trace), range) != 0;
    WorkGraph graph = BuildWorkGraph(trace, range);
    const BackgroundJobs background = PlaceBackgroundJobs(trace, graph);
    for (const Speedup& speedup : options.speedups) ApplySpeedup(trace, speedup, graph);
    for (const NamedDependency& dependency : options.without) DropDependency(trace, dependency, graph);

    const auto simulate = [&](uint32_t threads) {
        Prediction totals = Simulate(trace, graph, threads, options.costs).totals;
        // Background jobs may outlast the frame.
        if (isOneFrame && totals.frameNs != 0) totals.wallNs = totals.busyNs = totals.frameNs;
        return totals;
    };
    std::vector<Prediction> predictions;
    for (const uint32_t threads : threadCounts) {
        if (threads == 0 || threads > kMaximumPredictedThreads) {
            throw TraceError("a prediction needs from 1 to " + FormatCount(kMaximumPredictedThreads, "thread"));
        }
        predictions.push_back(simulate(threads));
    }

    const bool ranOnMain = !background.onMain.empty();
    const std::vector<JobIndex>& moved = ranOnMain ? background.onMain : background.onWorkers;
    if (moved.empty()) return predictions;
    for (const JobIndex job : moved)
        graph.placements[job].first = ranOnMain ? JobTarget::WorkerOnly : JobTarget::MainThread;
    const JobIndex longest =
        std::ranges::max(moved, {}, [&](JobIndex job) { return WorkOf(graph, graph.tasksOfJob[job][0]); });
    for (Prediction& prediction : predictions) {
        const int64_t otherNs = prediction.threads == 1 ? prediction.busyNs : simulate(prediction.threads).busyNs;
        if (std::abs(otherNs - prediction.busyNs) <= prediction.busyNs / 50) continue;
        prediction.otherBusyNs = otherNs;
        prediction.pickUp =
            "This hangs on who picks up " + Quote(trace.names[trace.jobs[longest].name]) + ". Here " +
            (ranOnMain ? "the main thread does, and a worker might." : "a worker does, and the main thread might.");
    }
    return predictions;
}

}  // namespace chika::trace
