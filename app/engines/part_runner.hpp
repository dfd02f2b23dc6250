#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "engines/failure_flags.hpp"
#include "engines/outside_threads.hpp"
#include "engines/peer_plan.hpp"

namespace chika::bench {

// The state that is needed to run a scenario's parts (see PeerPart), whichever scheduler runs them.
struct PeerSetup {
    PeerSetup(Workload& ofWorkload, const PeerFeatures& features, uint32_t threads)
        : workload(ofWorkload),
          layout(LayOutForPeer(workload.GetPlan(), features, threads)),
          flags(workload),
          outside(OutsideThreadsFor(workload.GetPlan())) {}

    Workload& workload;
    const PeerLayout layout;
    FailureFlags flags;
    const std::vector<std::unique_ptr<OutsideThreads>> outside;  // for each step
};

// Runs one part of a step through the Scheduler function that fits its shape, and returns when the part has ended.
template <class Scheduler>
class PartRunner {
public:
    PartRunner(PeerSetup& setup, Scheduler& scheduler)
        : m_setup(setup),
          m_plan(setup.workload.GetPlan()),
          m_flags(m_plan.hasFailures ? &setup.flags : nullptr),
          m_scheduler(scheduler),
          m_prebuilt(setup.layout.parts.size()) {}

    // Builds the graphs of the prebuilt steps, unless that has been done.
    void Prebuild() {
        for (uint32_t index = 0; index < m_prebuilt.size(); ++index) {
            const PeerPart& part = m_setup.layout.parts[index];
            Prebuilt& prebuilt = m_prebuilt[index];
            if (!m_plan.steps[part.step].settings.prebuilt || part.IsOnMain() || prebuilt.run) continue;
            prebuilt.body = NodeBodyFor(0, part);
            prebuilt.run = m_scheduler.Prebuild(part.graph, prebuilt.body);
        }
    }

    // `isTask` says that the part has a task or a thread of its own already.
    void Run(uint32_t frame, uint32_t index, bool isTask) {
        const PeerPart& part = m_setup.layout.parts[index];
        if (part.IsOnMain()) {
            for (const uint32_t vertex : part.vertices) m_setup.flags.RunWhole(frame, vertex);
            return;
        }
        const NodeBody body = NodeBodyFor(frame, part);
        if (Prebuilt& prebuilt = m_prebuilt[index]; prebuilt.run) {
            prebuilt.body.frame = frame;
            prebuilt.run();
        } else if (part.graph.Size() == 1 && (isTask || body.runner != nullptr)) {
            body(0);
        } else if (part.graph.HasEdges()) {
            m_scheduler.RunGraph(part.graph, body);
        } else {
            m_scheduler.Spawn(part.graph.Size(), body);
        }
    }

private:
    // Other threads read a body while its owner writes the stack around it, so each is aligned to prevent false
    // sharing. In NodeBody and GroupBody, `flags` is null unless the plan has failures.
    struct alignas(64) NodeBody {
        Workload* workload;
        FailureFlags* flags;
        PartRunner* runner;  // null unless the part has groups
        uint32_t frame;
        const uint32_t* vertices;

        void operator()(uint32_t node) const {
            const uint32_t vertex = vertices[node];
            if (runner != nullptr && runner->m_plan.vertices[vertex].IsGroup()) return runner->RunGroup(frame, vertex);
            flags == nullptr ? workload->RunJob(frame, vertex) : flags->RunJob(frame, vertex);
        }
        void Submitting(uint32_t /*node*/) const {}
    };

    struct alignas(64) GroupBody {
        Workload* workload;
        FailureFlags* flags;
        uint32_t frame, vertex;

        void operator()(uint32_t task) const {
            flags == nullptr ? workload->RunTask(frame, vertex, task) : flags->RunTask(frame, vertex, task);
        }
        void operator()(uint32_t begin, uint32_t end) const {
            flags == nullptr ? workload->RunItems(frame, vertex, begin, end)
                             : flags->RunItems(frame, vertex, begin, end);
        }
        void Submitting(uint32_t task) const { workload->NoteSubmission(frame, vertex, task); }
    };

    struct alignas(64) SubmitterBody {
        Scheduler* scheduler;
        const GroupBody* burst;
        uint32_t count;

        void operator()(uint32_t /*task*/) const { scheduler->Spawn(count, *burst); }
        void Submitting(uint32_t /*task*/) const {}
    };

    struct Tree {
        Scheduler* scheduler;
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
            scheduler->Fork([this, firstLeaf, leavesEach] { Descend(firstLeaf, leavesEach); }, rest);
        }
    };

    struct Prebuilt {
        NodeBody body{};
        std::function<void()> run;
    };

    NodeBody NodeBodyFor(uint32_t frame, const PeerPart& part) {
        return {&m_setup.workload, m_flags, part.graph.tasksWait ? this : nullptr, frame, part.vertices.data()};
    }

    void RunGroup(uint32_t frame, uint32_t index) {
        if (!m_setup.flags.BeginGroup(frame, index)) return;
        const Vertex& vertex = m_plan.vertices[index];
        const Step& step = m_plan.steps[vertex.step].settings;
        const Group& group = m_plan.GroupOf(vertex);
        const GroupBody body{&m_setup.workload, m_flags, frame, index};
        if (group.autoGrain) {
            m_scheduler.AutoLoop(group.tasks, group.amounts.empty(), body);
        } else if (vertex.kind == VertexKind::Loop) {
            m_scheduler.Loop(group.tasks, group.amounts.empty(), body);
        } else if (vertex.kind == VertexKind::ForkJoin) {
            const Tree tree{&m_scheduler, body, step.fanout};
            m_scheduler.Root([&] { tree.Descend(0, group.tasks); });
        } else if (m_setup.outside[vertex.step]) {
            m_scheduler.SpawnFrom(*m_setup.outside[vertex.step], group.tasks, body);
        } else if (step.from == BurstSource::MainThread) {
            m_scheduler.Spawn(group.tasks, body);
        } else {
            m_scheduler.Spawn(1, SubmitterBody{&m_scheduler, &body, group.tasks});
        }
    }

    PeerSetup& m_setup;
    const Plan& m_plan;
    FailureFlags* m_flags;
    Scheduler& m_scheduler;
    std::vector<Prebuilt> m_prebuilt;  // for each part
};

}  // namespace chika::bench
