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
        if (settings.thread && settings.type != StepType::Job) {
            Require(threads >= features.threadsForOwnThreads, "needs a worker for the tasks of the program's threads");
        }
        if (settings.background) {
            Require(settings.after.empty() || !plan.hasFailures, "cannot pass a failure on to a background step");
            continue;
        }
        const auto isInBackground = [&](uint32_t earlier) { return plan.steps[earlier].settings.background; };
        Require(std::ranges::none_of(settings.after, isInBackground) &&
                    std::ranges::none_of(settings.afterPrevious, isInBackground),
                "can make only background steps wait for a background step");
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
                 return background && traits.target != Target::Background &&
                        (traits.target == Target::WorkerOnly || traits.priority == Priority::Low);
             });
    addIfAny("the target background, by plain threads at idle priority",
             [](Traits traits, bool background) { return background && traits.target == Target::Background; });
    addIfAny("other priorities and worker-only targets, by ignoring them", [](Traits traits, bool background) {
        return traits.priority == Priority::High ||
               (!background && (traits.priority == Priority::Low || traits.target >= Target::WorkerOnly));
    });
    addIfAny("failures, by a flag that each dependent reads", [](Traits traits, bool) { return traits.fail; });
    return emulated;
}

void AddEmulatedWaits(const Plan& plan, PeerLayout& layout) {
    if (std::ranges::any_of(layout.phases, [](const PeerPhase& phase) { return !phase.waits.empty(); })) {
        layout.emulated.emplace_back(
            "waits for the program's threads, by blocking between the frame's parallel phases");
    }
    const auto waitsInBackground = [](const PlanStep& step) {
        return step.settings.background && !(step.settings.after.empty() && step.settings.afterPrevious.empty());
    };
    if (std::ranges::any_of(plan.steps, waitsInBackground)) {
        layout.emulated.emplace_back("prerequisites of background steps, by checking them after each frame");
    }
}

PeerPlace PlaceOf(const Vertex& vertex, const Step& step) {
    if (vertex.traits.target == Target::MainThread) return PeerPlace::MainThread;
    return step.background && vertex.traits.target == Target::Background ? PeerPlace::BackgroundThreads
                                                                         : PeerPlace::Scheduler;
}

// Splits a step into parts. Each vertex gets a level, and each level that is used becomes a part. Levels cycle through
// the three places, starting with the main thread. A vertex takes the lowest level that belongs to its place and is not
// below that of any prerequisite.
void AddParts(const Plan& plan, uint32_t stepIndex, std::vector<PeerPart>& all) {
    constexpr uint32_t kPlaces = 3;
    const PlanStep& step = plan.steps[stepIndex];
    std::vector<PeerPart> levels;
    std::vector<std::pair<uint32_t, uint32_t>> places;  // of each vertex: its level, and its number there
    std::vector<uint32_t> own;
    for (uint32_t index = step.firstVertex; index < step.endVertex; ++index) {
        const Vertex& vertex = plan.vertices[index];
        const PeerPlace place = PlaceOf(vertex, step.settings);
        uint32_t level = 0;
        for (const uint32_t before : plan.PrerequisitesOf(vertex)) {
            if (before >= step.firstVertex) level = std::max(level, places[before - step.firstVertex].first);
        }
        while (level % kPlaces != static_cast<uint32_t>(place)) ++level;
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
        part.graph.tasksWait |= vertex.IsGroup();
        part.place = place;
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
    PhaseBuilder(const Plan& plan, PeerLayout& layout)
        : m_plan(plan),
          m_layout(layout),
          m_places(layout.parts.size()),
          m_phasesBeforeEnd(plan.steps.size()),
          m_phasesOfThread(plan.threads.size()) {}

    // A step on one of the program's own threads belongs to no phase. This records how many phases must run before it
    // can end, which also holds for that thread's later steps.
    void AddStepOfThread(uint32_t index) {
        const Step& step = m_plan.steps[index].settings;
        uint32_t& phases = m_phasesOfThread[*step.thread];
        phases = m_phasesBeforeEnd[index] = std::max(phases, PhasesBeforeEndOf(step.after));
    }

    void AddStepOfFrame(uint32_t index) {
        const Step& step = m_plan.steps[index].settings;
        std::vector<uint32_t> after;
        std::vector<PeerPhase::Wait> waits;
        for (const uint32_t earlier : step.after) {
            if (m_plan.steps[earlier].settings.thread) {
                waits.push_back({index, earlier, 0});
            } else {
                after.push_back(m_layout.firstParts[earlier + 1] - 1);
            }
        }
        for (const uint32_t earlier : step.afterPrevious) {
            if (m_plan.steps[earlier].settings.thread) waits.push_back({index, earlier, 1});
        }
        // The main thread blocks for another thread only after every phase that this step depends on has run. That also
        // rules out a deadlock.
        const uint32_t firstPhase = waits.empty() ? 0 : PhasesBeforeEndOf(step.after);
        for (uint32_t part = m_layout.firstParts[index]; part < m_layout.firstParts[index + 1]; ++part) {
            AddPart(part, after, firstPhase);
            m_phasesBeforeEnd[index] = m_places[part].phase + 1;
            after = {part};
        }
        std::ranges::copy(waits, std::back_inserter(m_layout.phases[firstPhase].waits));
    }

private:
    struct Place {
        uint32_t phase, position;
    };

    uint32_t PhasesBeforeEndOf(const std::vector<uint32_t>& steps) const {
        uint32_t phases = 0;
        for (const uint32_t step : steps) phases = std::max(phases, m_phasesBeforeEnd[step]);
        return phases;
    }

    void AddPart(uint32_t part, const std::vector<uint32_t>& after, uint32_t number) {
        const bool onMain = m_layout.parts[part].IsOnMain();
        for (const uint32_t before : after) {
            number = std::max(number, m_places[before].phase + (m_layout.parts[before].IsOnMain() != onMain ? 1 : 0));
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

    const Plan& m_plan;
    PeerLayout& m_layout;
    std::vector<Place> m_places;
    std::vector<uint32_t> m_phasesBeforeEnd;  // for each step, the number of phases that must run before it can end
    std::vector<uint32_t> m_phasesOfThread;   // the same for each thread's last step so far
};

}  // namespace

bool PeerLayout::HasBackgroundPartIn(PeerPlace place, const Plan& plan) const {
    return std::ranges::any_of(
        parts, [&](const PeerPart& part) { return part.place == place && plan.steps[part.step].settings.background; });
}

PeerLayout LayOutForPeer(const Plan& plan, const PeerFeatures& features, uint32_t threads) {
    RefuseWhatPeerLacks(plan, features, threads);
    PeerLayout layout;
    layout.emulated = WhatIsEmulated(plan);
    Require(features.emulates || layout.emulated.empty(), "has no targets, priorities or failures");

    layout.firstParts = {0};
    for (uint32_t step = 0; step < plan.steps.size(); ++step) {
        AddParts(plan, step, layout.parts);
        layout.firstParts.push_back(static_cast<uint32_t>(layout.parts.size()));
    }
    PhaseBuilder phases(plan, layout);
    for (uint32_t step = 0; step < plan.steps.size(); ++step) {
        if (plan.steps[step].settings.background) {
            layout.background.push_back(layout.firstParts[step]);
        } else if (plan.steps[step].settings.thread) {
            phases.AddStepOfThread(step);
        } else {
            phases.AddStepOfFrame(step);
        }
    }
    AddEmulatedWaits(plan, layout);
    return layout;
}

}  // namespace chika::bench
