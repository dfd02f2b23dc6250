#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "engines/peer_plan.hpp"
#include "engines/scheduler.hpp"

namespace chika::bench {

// A scenario on another library. Each step is one call that blocks, as in that library's own programs. Steps that
// follow each other are called in turn, and otherwise they are the nodes of a graph.
template <class Scheduler>
class PeerEngine final : public Engine {
public:
    PeerEngine(Workload& workload, uint32_t threads)
        : m_workload(workload),
          m_plan(workload.GetPlan()),
          m_layout(LayOutForPeer(m_plan, Scheduler::kFeatures, threads)),
          m_scheduler(threads),
          m_prebuilt(m_plan.steps.size()),
          m_outside(OutsideThreadsFor(m_plan)) {}

    void Host(const std::function<void()>& measure) override {
        m_scheduler.Host(!m_layout.background.empty(), [&] {
            for (uint32_t step = 0; step < m_plan.steps.size(); ++step) Prebuild(step);
            measure();
        });
    }

    void RunFrame(uint32_t frame) override {
        for (const uint32_t& step : m_layout.background) {
            if (m_plan.steps[step].StartsIn(frame)) StartInBackground({this, frame, &step});
        }
        const StepBody body{this, frame, m_layout.foreground.data()};
        if (m_layout.inSequence) {
            for (uint32_t index = 0; index < m_layout.foreground.size(); ++index) body(index);
        } else {
            m_scheduler.RunGraph(m_layout.order, body);
        }
    }

    void FinishBackground() override {
        m_scheduler.FinishDetached();
        m_backgroundBursts.clear();
        m_backgroundSteps.clear();
    }

private:
    // Other threads read a body while its own writes the stack around it, so each has a cache line to itself.
    struct alignas(64) StepBody {
        PeerEngine* engine;
        uint32_t frame;
        const uint32_t* steps;

        void operator()(uint32_t index) const { engine->RunStep(frame, steps[index]); }
    };

    struct alignas(64) NodeBody {
        Workload* workload;
        uint32_t frame, firstVertex;

        void operator()(uint32_t node) const { workload->RunJob(frame, firstVertex + node); }
        void Submitting(uint32_t /*node*/) const {}
    };

    struct alignas(64) GroupBody {
        Workload* workload;
        uint32_t frame, vertex;

        void operator()(uint32_t task) const { workload->RunTask(frame, vertex, task); }
        void Submitting(uint32_t task) const { workload->NoteSubmission(frame, vertex, task); }
    };

    struct alignas(64) SubmitterBody {
        Scheduler* scheduler;
        const GroupBody* burst;
        uint32_t count;

        void operator()(uint32_t /*task*/) const { scheduler->Spawn(count, *burst); }
        void Submitting(uint32_t /*task*/) const {}
    };

    struct Prebuilt {
        NodeBody body{};
        std::function<void()> run;
    };

    void Prebuild(uint32_t index) {
        Prebuilt& prebuilt = m_prebuilt[index];
        if (!m_plan.steps[index].settings.prebuilt || prebuilt.run) return;
        prebuilt.body = {&m_workload, 0, m_plan.steps[index].firstVertex};
        prebuilt.run = m_scheduler.Prebuild(m_layout.graphs[index], prebuilt.body);
    }

    void StartInBackground(const StepBody& whole) {
        const PlanStep& step = m_plan.steps[*whole.steps];
        if (step.settings.type != StepType::Burst || step.settings.from != BurstSource::MainThread) {
            return m_scheduler.Detach(m_backgroundSteps.emplace_back(whole), 0);
        }
        const GroupBody& body = m_backgroundBursts.emplace_back(GroupBody{&m_workload, whole.frame, step.firstVertex});
        for (uint32_t task = 0; task < step.tasks; ++task) {
            body.Submitting(task);
            m_scheduler.Detach(body, task);
        }
    }

    void RunStep(uint32_t frame, uint32_t index) {
        const PlanStep& step = m_plan.steps[index];
        if (!step.StartsIn(frame)) return;
        const GroupBody group{&m_workload, frame, step.firstVertex};
        switch (step.settings.type) {
            case StepType::Job:
            case StepType::Dag: return RunNodes(frame, index);
            case StepType::ParallelFor: return m_scheduler.Loop(step.tasks, step.amounts.empty(), group);
            case StepType::ForkJoin: {
                const Tree tree{this, group, step.settings.fanout};
                return m_scheduler.Root([&] { tree.Descend(0, step.tasks); });
            }
            case StepType::Burst:
                if (m_outside[index]) return m_scheduler.SpawnFrom(*m_outside[index], step.tasks, group);
                if (step.settings.from == BurstSource::MainThread) return m_scheduler.Spawn(step.tasks, group);
                return m_scheduler.Spawn(1, SubmitterBody{&m_scheduler, &group, step.tasks});
        }
    }

    void RunNodes(uint32_t frame, uint32_t index) {
        const TaskGraph& graph = m_layout.graphs[index];
        const NodeBody body{&m_workload, frame, m_plan.steps[index].firstVertex};
        if (Prebuilt& prebuilt = m_prebuilt[index]; prebuilt.run) {
            prebuilt.body.frame = frame;
            prebuilt.run();
        } else if (graph.HasEdges()) {
            m_scheduler.RunGraph(graph, body);
        } else if (graph.Size() == 1 && !m_layout.inSequence) {
            body(0);  // this is its task already
        } else {
            m_scheduler.Spawn(graph.Size(), body);
        }
    }

    struct Tree {
        PeerEngine* engine;
        GroupBody leaf;
        uint32_t fanout;

        void Descend(uint32_t firstLeaf, uint32_t leaves) const {
            if (leaves == 1) return leaf(firstLeaf);
            Branch(firstLeaf, leaves / fanout, fanout);
        }

        // Spawns every branch but the last, and runs that one in place.
        void Branch(uint32_t firstLeaf, uint32_t leavesEach, uint32_t branches) const {
            const auto rest = [&] {
                if (branches == 2) return Descend(firstLeaf + leavesEach, leavesEach);
                Branch(firstLeaf + leavesEach, leavesEach, branches - 1);
            };
            engine->m_scheduler.Fork([this, firstLeaf, leavesEach] { Descend(firstLeaf, leavesEach); }, rest);
        }
    };

    Workload& m_workload;
    const Plan& m_plan;
    const PeerLayout m_layout;
    std::deque<GroupBody> m_backgroundBursts;
    std::deque<StepBody> m_backgroundSteps;
    alignas(128) Scheduler m_scheduler;
    std::vector<Prebuilt> m_prebuilt;  // for each step
    std::vector<std::unique_ptr<OutsideThreads>> m_outside;
};

template <class Scheduler>
EngineKind PeerKind(std::string_view name, std::string library) {
    const auto create = [](Workload& workload, uint32_t threads) -> std::unique_ptr<Engine> {
        return std::make_unique<PeerEngine<Scheduler>>(workload, threads);
    };
    return {name, std::move(library), create, MakeMicro<Scheduler>, Scheduler::kFeatures.prebuiltGraphs};
}

}  // namespace chika::bench
