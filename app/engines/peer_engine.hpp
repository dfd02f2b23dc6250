#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "engines/failure_flags.hpp"
#include "engines/peer_plan.hpp"
#include "engines/scheduler.hpp"

namespace chika::bench {

// A scenario on another library. Each step is one call that blocks, as in that library's own programs. Steps that
// follow each other are called in turn, and otherwise they are the nodes of a graph. What the library lacks is done as
// its users would do it; peer_plan.cpp says how.
template <class Scheduler>
class PeerEngine final : public Engine {
public:
    PeerEngine(Workload& workload, uint32_t threads)
        : m_workload(workload),
          m_plan(workload.GetPlan()),
          m_layout(LayOutForPeer(m_plan, Scheduler::kFeatures, threads)),
          m_flags(workload),
          m_hasWorkers(threads > 1),
          m_scheduler(threads),
          m_prebuilt(m_layout.parts.size()),
          m_outside(OutsideThreadsFor(m_plan)) {}

    void Host(const std::function<void()>& measure) override {
        m_scheduler.Host(!m_layout.background.empty(), [&] {
            m_workload.BecomeMainThread();
            for (uint32_t part = 0; part < m_layout.parts.size(); ++part) Prebuild(part);
            measure();
        });
    }

    void RunFrame(uint32_t frame) override {
        for (const uint32_t index : m_layout.background) {
            const PeerPart& part = m_layout.parts[index];
            if (!m_plan.steps[part.step].StartsIn(frame)) continue;
            part.low || part.onMain ? Postpone({frame, index}) : StartInBackground({frame, index});
        }
        for (const PeerPhase& phase : m_layout.phases) RunPhase(frame, phase);
        if (!m_layout.background.empty()) StartPostponed();
    }

    void FinishBackground() override {
        m_finishing = true;
        do {
            m_scheduler.FinishDetached();
        } while (StartPostponed());
        m_finishing = false;
        m_backgroundBodies.clear();
    }

    std::vector<std::string> Emulated() const override { return m_layout.emulated; }

private:
    static constexpr uint32_t kWholePart = UINT32_MAX;

    struct BackgroundWork {
        uint32_t frame, part;
        uint32_t task = kWholePart;  // or one of a burst
    };

    // Other threads read a body while its own writes the stack around it, so each has a cache line to itself.
    struct alignas(64) PhaseBody {
        PeerEngine* engine;
        uint32_t frame;
        const PeerPhase* phase;

        void operator()(uint32_t index) const { engine->RunPart(frame, phase->parts[index], !phase->inSequence); }
    };

    struct alignas(64) BackgroundBody {
        PeerEngine* engine;
        uint32_t frame, part;

        void operator()(uint32_t task) const { engine->RunInBackground({frame, part, task}); }
    };

    // In both, `flags` is null unless the plan has failures.
    struct alignas(64) NodeBody {
        Workload* workload;
        FailureFlags* flags;
        uint32_t frame;
        const uint32_t* vertices;

        void operator()(uint32_t node) const {
            flags == nullptr ? workload->RunJob(frame, vertices[node]) : flags->RunJob(frame, vertices[node]);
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

    struct Prebuilt {
        NodeBody body{};
        std::function<void()> run;
    };

    FailureFlags* FlagsIfNeeded() { return m_plan.hasFailures ? &m_flags : nullptr; }

    void Prebuild(uint32_t index) {
        const PeerPart& part = m_layout.parts[index];
        Prebuilt& prebuilt = m_prebuilt[index];
        if (!m_plan.steps[part.step].settings.prebuilt || part.onMain || prebuilt.run) return;
        prebuilt.body = {&m_workload, FlagsIfNeeded(), 0, part.vertices.data()};
        prebuilt.run = m_scheduler.Prebuild(part.graph, prebuilt.body);
    }

    void RunPhase(uint32_t frame, const PeerPhase& phase) {
        const PhaseBody body{this, frame, &phase};
        const auto anywhere = [&] {
            if (!phase.inSequence) return m_scheduler.RunGraph(phase.order, body);
            for (uint32_t index = 0; index < phase.parts.size(); ++index) body(index);
        };
        const auto onMain = [&] {
            for (const uint32_t part : phase.mainParts) RunPart(frame, part, true);
        };
        if (phase.mainParts.empty()) return anywhere();
        if (phase.parts.empty()) return onMain();
        m_scheduler.Root([&] { m_scheduler.Fork(anywhere, onMain); });
    }

    // From any thread: the main one starts it at the end of a frame.
    void Postpone(const BackgroundWork& work) {
        const std::lock_guard lock(m_mutex);
        m_postponed.push_back(work);
    }

    bool StartPostponed() {
        std::unique_lock lock(m_mutex);
        const std::vector<BackgroundWork> postponed = std::exchange(m_postponed, {});
        lock.unlock();
        for (const BackgroundWork& work : postponed) StartInBackground(work);
        return !postponed.empty();
    }

    void StartInBackground(const BackgroundWork& work) {
        const PeerPart& part = m_layout.parts[work.part];
        if (part.onMain) return RunInBackground(work);
        const PlanStep& step = m_plan.steps[part.step];
        const BackgroundBody& body = m_backgroundBodies.emplace_back(BackgroundBody{this, work.frame, work.part});
        const bool submitsHere = step.settings.type == StepType::Burst && step.settings.from == BurstSource::MainThread;
        if (!submitsHere || work.task != kWholePart) return m_scheduler.Detach(body, work.task);
        for (uint32_t task = 0; task < step.tasks; ++task) {
            m_workload.NoteSubmission(work.frame, step.firstVertex, task);
            m_scheduler.Detach(body, task);
        }
    }

    void RunInBackground(const BackgroundWork& work) {
        const PeerPart& part = m_layout.parts[work.part];
        if (part.offMain && !part.onMain && m_hasWorkers && m_workload.IsMainThread() && !m_finishing) {
            return Postpone(work);
        }
        if (work.task != kWholePart) return m_flags.RunTask(work.frame, part.vertices[0], work.task);
        RunPart(work.frame, work.part, true);
        if (!part.last) Postpone({work.frame, work.part + 1});
    }

    // `isTask`: the part has a task of its own already.
    void RunPart(uint32_t frame, uint32_t index, bool isTask) {
        const PeerPart& part = m_layout.parts[index];
        const PlanStep& step = m_plan.steps[part.step];
        if (!step.StartsIn(frame)) return;
        if (!m_plan.vertices[step.firstVertex].IsGroup()) return RunNodes(frame, index, isTask);
        if (!m_flags.BeginGroup(frame, step.firstVertex)) return;
        const GroupBody group{&m_workload, FlagsIfNeeded(), frame, step.firstVertex};
        if (step.settings.autoGrain) {
            part.onMain ? group(0, step.tasks) : m_scheduler.AutoLoop(step.tasks, step.amounts.empty(), group);
        } else if (part.onMain) {
            for (uint32_t task = 0; task < step.tasks; ++task) group(task);
        } else if (step.settings.type == StepType::ParallelFor) {
            m_scheduler.Loop(step.tasks, step.amounts.empty(), group);
        } else if (step.settings.type == StepType::ForkJoin) {
            const Tree tree{this, group, step.settings.fanout};
            m_scheduler.Root([&] { tree.Descend(0, step.tasks); });
        } else if (m_outside[part.step]) {
            m_scheduler.SpawnFrom(*m_outside[part.step], step.tasks, group);
        } else if (step.settings.from == BurstSource::MainThread) {
            m_scheduler.Spawn(step.tasks, group);
        } else {
            m_scheduler.Spawn(1, SubmitterBody{&m_scheduler, &group, step.tasks});
        }
    }

    void RunNodes(uint32_t frame, uint32_t index, bool isTask) {
        const PeerPart& part = m_layout.parts[index];
        const NodeBody body{&m_workload, FlagsIfNeeded(), frame, part.vertices.data()};
        if (Prebuilt& prebuilt = m_prebuilt[index]; prebuilt.run) {
            prebuilt.body.frame = frame;
            prebuilt.run();
        } else if (part.onMain || (part.graph.Size() == 1 && isTask)) {
            for (uint32_t node = 0; node < part.graph.Size(); ++node) body(node);
        } else if (part.graph.HasEdges()) {
            m_scheduler.RunGraph(part.graph, body);
        } else {
            m_scheduler.Spawn(part.graph.Size(), body);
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
    FailureFlags m_flags;
    const bool m_hasWorkers;
    alignas(128) bool m_finishing = false;  // no frame is left for background work to delay
    std::deque<BackgroundBody> m_backgroundBodies;
    std::mutex m_mutex;
    std::vector<BackgroundWork> m_postponed;
    alignas(128) Scheduler m_scheduler;
    std::vector<Prebuilt> m_prebuilt;  // for each part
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
