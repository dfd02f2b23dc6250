#include "engines/peer_plan.hpp"

#include <algorithm>

#include "engines/engine.hpp"

namespace chika::bench {
namespace {

void Require(bool condition, const char* lack) {
    if (!condition) throw Unsupported(std::string("this engine ") + lack);
}

void RefuseWhatPeerLacks(const Plan& plan, const PeerFeatures& features, uint32_t threads) {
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

std::vector<std::string> WhatIsEmulated(const Plan& plan) {
    std::vector<std::string> emulated;
    const auto addIfAny = [&](const char* how, bool (*needs)(Traits, bool background)) {
        const auto needsIt = [&](const Vertex& each) {
            return needs(each.traits, plan.steps[each.step].settings.background);
        };
        if (std::ranges::any_of(plan.vertices, needsIt)) emulated.emplace_back(how);
    };
    addIfAny("main-thread tasks, by calls between the frame's parallel phases",
             [](Traits traits, bool background) { return !background && traits.target == Target::MainThread; });
    addIfAny("main-thread tasks in the background, by a queue that is emptied after each frame",
             [](Traits traits, bool background) { return background && traits.target == Target::MainThread; });
    addIfAny("low priority, by submitting after the frame's own work",
             [](Traits traits, bool background) { return background && traits.priority == Priority::Low; });
    addIfAny("keeping background tasks off the main thread, by submitting again any that it picks up",
             [](Traits traits, bool background) {
                 return background && (traits.target >= Target::WorkerOnly || traits.priority == Priority::Low);
             });
    addIfAny("other priorities and worker-only targets, by ignoring them", [](Traits traits, bool background) {
        return traits.priority == Priority::High ||
               (!background && (traits.priority == Priority::Low || traits.target >= Target::WorkerOnly));
    });
    addIfAny("failures, by a flag that each dependent reads", [](Traits traits, bool) { return traits.fail; });
    return emulated;
}

// A vertex's level is the least that is not before those of its prerequisites, and is odd just for the main thread.
void AddParts(const Plan& plan, uint32_t stepIndex, std::vector<PeerPart>& all) {
    const PlanStep& step = plan.steps[stepIndex];
    std::vector<PeerPart> levels;
    std::vector<std::pair<uint32_t, uint32_t>> places;  // of each vertex: its level, and its number there
    std::vector<uint32_t> own;
    for (uint32_t index = step.firstVertex; index < step.endVertex; ++index) {
        const Vertex& vertex = plan.vertices[index];
        const bool onMain = vertex.traits.target == Target::MainThread;
        uint32_t level = 0;
        for (const uint32_t before : plan.PrerequisitesOf(vertex)) {
            if (before >= step.firstVertex) level = std::max(level, places[before - step.firstVertex].first);
        }
        if ((level % 2 == 1) != onMain) ++level;
        own.clear();
        for (const uint32_t before : plan.PrerequisitesOf(vertex)) {
            if (before < step.firstVertex || places[before - step.firstVertex].first != level) continue;
            own.push_back(places[before - step.firstVertex].second);
        }
        levels.resize(std::max<size_t>(levels.size(), level + 1));
        PeerPart& part = levels[level];
        places.emplace_back(level, part.graph.Size());
        part.vertices.push_back(index);
        part.graph.Add(own);
        part.onMain = onMain;
        part.low |= vertex.traits.priority == Priority::Low;
        part.offMain |= part.low || vertex.traits.target >= Target::WorkerOnly;
    }
    for (PeerPart& part : levels) {
        if (part.vertices.empty()) continue;
        part.step = stepIndex;
        part.last = &part == &levels.back();
        part.graph.meanTaskNs = step.workNs / step.tasks;
        all.push_back(std::move(part));
    }
}

class PhaseBuilder {
public:
    explicit PhaseBuilder(PeerLayout& layout) : m_layout(layout), m_places(layout.parts.size()) {}

    void Add(uint32_t part, const std::vector<uint32_t>& after) {
        const bool onMain = m_layout.parts[part].onMain;
        uint32_t number = 0;
        for (const uint32_t before : after) {
            number = std::max(number, m_places[before].phase + (m_layout.parts[before].onMain != onMain ? 1 : 0));
        }
        m_layout.phases.resize(std::max<size_t>(m_layout.phases.size(), number + 1));
        PeerPhase& phase = m_layout.phases[number];
        m_places[part] = {number, phase.order.Size()};
        if (onMain) return phase.mainParts.push_back(part);

        std::vector<uint32_t> own;
        for (const uint32_t before : after) {
            if (m_places[before].phase == number) own.push_back(m_places[before].position);
        }
        phase.inSequence &= phase.parts.empty() || std::ranges::count(after, phase.parts.back()) > 0;
        phase.order.Add(own);
        phase.order.tasksWait = true;
        phase.parts.push_back(part);
    }

private:
    struct Place {
        uint32_t phase, position;
    };

    PeerLayout& m_layout;
    std::vector<Place> m_places;
};

}  // namespace

PeerLayout LayOutForPeer(const Plan& plan, const PeerFeatures& features, uint32_t threads) {
    RefuseWhatPeerLacks(plan, features, threads);
    PeerLayout layout;
    layout.emulated = WhatIsEmulated(plan);
    Require(features.emulates || layout.emulated.empty(), "has no targets, priorities or failures");

    std::vector<uint32_t> firstParts{0};
    for (uint32_t step = 0; step < plan.steps.size(); ++step) {
        AddParts(plan, step, layout.parts);
        firstParts.push_back(static_cast<uint32_t>(layout.parts.size()));
    }
    PhaseBuilder phases(layout);
    for (uint32_t step = 0; step < plan.steps.size(); ++step) {
        if (plan.steps[step].settings.background) {
            layout.background.push_back(firstParts[step]);
            continue;
        }
        std::vector<uint32_t> after = plan.steps[step].settings.after;
        for (uint32_t& earlier : after) earlier = firstParts[earlier + 1] - 1;
        for (uint32_t part = firstParts[step]; part < firstParts[step + 1]; ++part) {
            phases.Add(part, after);
            after = {part};
        }
    }
    return layout;
}

}  // namespace chika::bench
