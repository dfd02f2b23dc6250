#include "engines/peer_plan.hpp"

#include <algorithm>

#include "engines/engine.hpp"

namespace chika::bench {
namespace {

void Require(bool condition, const char* lack) {
    if (!condition) throw Unsupported(std::string("this engine ") + lack);
}

void RefuseWhatPeerLacks(const Plan& plan, const PeerFeatures& features, uint32_t threads) {
    for (const Vertex& vertex : plan.vertices) {
        Require(vertex.traits.target == Target::AnyWorker, "cannot keep a task on or off the main thread");
        Require(vertex.traits.priority == Priority::Normal, "runs all tasks at one priority");
    }
    Require(!plan.hasFailures, "cannot skip only the tasks that depend on a failed one");
    for (const PlanStep& step : plan.steps) {
        const Step& settings = step.settings;
        Require(features.prebuiltGraphs || !settings.prebuilt, "cannot build a graph beforehand");
        if (settings.from == BurstSource::Outside) {
            Require(features.threadsForOutsideJobs > 0, "takes no tasks from outside threads");
            Require(threads >= features.threadsForOutsideJobs, "would add a thread for tasks from outside threads");
        }
        for (const uint32_t earlier : settings.after) {
            Require(!settings.background && !plan.steps[earlier].settings.background,
                    "cannot order a background step against other steps");
        }
    }
}

}  // namespace

TaskGraph GraphOf(const Plan& plan, const PlanStep& step) {
    TaskGraph graph;
    std::vector<uint32_t> own;
    for (uint32_t index = step.firstVertex; index < step.endVertex; ++index) {
        own.clear();
        for (const uint32_t prerequisite : plan.PrerequisitesOf(plan.vertices[index])) {
            if (prerequisite >= step.firstVertex) own.push_back(prerequisite - step.firstVertex);
        }
        graph.Add(own);
    }
    return graph;
}

PeerLayout LayOutForPeer(const Plan& plan, const PeerFeatures& features, uint32_t threads) {
    RefuseWhatPeerLacks(plan, features, threads);
    PeerLayout layout;
    std::vector<uint32_t> positions(plan.steps.size());
    for (uint32_t index = 0; index < plan.steps.size(); ++index) {
        const Step& settings = plan.steps[index].settings;
        layout.graphs.push_back(GraphOf(plan, plan.steps[index]));
        if (settings.background) {
            layout.background.push_back(index);
            continue;
        }
        if (!layout.foreground.empty()) {
            layout.inSequence &= std::ranges::count(settings.after, layout.foreground.back()) > 0;
        }
        std::vector<uint32_t> after = settings.after;
        for (uint32_t& earlier : after) earlier = positions[earlier];
        positions[index] = layout.order.Size();
        layout.order.Add(after);
        layout.foreground.push_back(index);
    }
    return layout;
}

}  // namespace chika::bench
