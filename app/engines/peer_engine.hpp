#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "engines/background_threads.hpp"
#include "engines/own_threads.hpp"
#include "engines/part_runner.hpp"
#include "engines/scheduler.hpp"

namespace chika::bench {

// Runs a scenario on a peer, which is another scheduling library. Each step is one blocking call, as it would be in a
// program written for that library. Steps that form a chain are called one after another, and otherwise they become the
// nodes of a graph. Features that the library lacks are emulated as its users would do it; see peer_plan.cpp.
template <class Scheduler>
class PeerEngine final : public Engine {
public:
    PeerEngine(Workload& workload, uint32_t threads)
        : m_workload(workload),
          m_plan(workload.GetPlan()),
          m_setup(workload, Scheduler::kFeatures, threads),
          m_layout(m_setup.layout),
          m_hasWorkers(threads > 1),
          m_isAwaited(StepsAwaitedBy(m_plan, [](const Step& step) { return step.OutlivesFrame(); })),
          m_ends(m_plan),
          m_scheduler(threads, static_cast<uint32_t>(m_plan.threads.size())),
          m_runner(m_setup, m_scheduler),
          m_ownThreads(m_plan, m_ends, [this](const std::string& /*name*/, const OwnThreads::Serve& serve) {
              serve([this](StepRun run) { RunOnOwnThread(run); });
          }) {
        if (m_layout.HasBackgroundPartIn(PeerPlace::BackgroundThreads, m_plan)) m_backgroundThreads.emplace(m_setup);
    }

    void Host(const std::function<void()>& measure) override {
        m_scheduler.Host(m_layout.HasBackgroundPartIn(PeerPlace::Scheduler, m_plan), [&] {
            m_workload.BecomeMainThread();
            m_runner.Prebuild();
            measure();
        });
    }

    void RunFrame(uint32_t frame) override {
        m_ends.BeginFrame(frame);
        for (const uint32_t index : m_layout.background) {
            const PeerPart& part = m_layout.parts[index];
            if (!m_plan.steps[part.step].StartsIn(frame)) continue;
            const bool isForLater = part.IsOnMain() || (part.low && part.place == PeerPlace::Scheduler);
            isForLater ? Postpone({frame, index}) : StartInBackground({frame, index});
        }
        for (const PeerPhase& phase : m_layout.phases) RunPhase(frame, phase);
        if (!m_layout.background.empty()) StartPostponed();
    }

    void FinishBackground() override {
        m_finishing = true;
        do {
            m_scheduler.FinishDetached();
            if (m_backgroundThreads) m_backgroundThreads->Finish();
            m_ownThreads.Finish();
        } while (StartPostponed());
        m_finishing = false;
        m_backgroundBodies.clear();
    }

    std::vector<std::string> Emulated() const override { return m_layout.emulated; }

private:
    static constexpr uint32_t kWholePart = UINT32_MAX;

    struct BackgroundWork {
        uint32_t frame, part;
        uint32_t task = kWholePart;  // or the index of one job of a burst
    };

    // Other threads read a body while its owner writes the stack around it, so each is aligned to prevent false
    // sharing.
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

    void RunPhase(uint32_t frame, const PeerPhase& phase) {
        for (const auto& [dependent, step, framesBack] : phase.waits) {
            if (frame < framesBack || !m_plan.steps[dependent].StartsIn(frame)) continue;
            if (m_plan.steps[step].StartsIn(frame - framesBack)) m_ends.AwaitEnd({frame - framesBack, step});
        }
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

    // `isTask` says that the part has a task of its own already.
    void RunPart(uint32_t frame, uint32_t index, bool isTask) {
        const PeerPart& part = m_layout.parts[index];
        if (!m_plan.steps[part.step].StartsIn(frame)) return;
        m_runner.Run(frame, index, isTask);
        EndPart(frame, index);
    }

    void EndPart(uint32_t frame, uint32_t index) {
        const PeerPart& part = m_layout.parts[index];
        if (part.last && m_isAwaited[part.step]) m_ends.NoteEnd({frame, part.step});
        if (!part.last && m_plan.steps[part.step].settings.background) Postpone({frame, index + 1});
    }

    // A step on one of the program's own threads always has exactly one part, because all its tasks run in one place.
    void RunOnOwnThread(StepRun run) {
        const auto runPart = [&] { m_runner.Run(run.frame, m_layout.firstParts[run.step], true); };
        m_plan.steps[run.step].settings.type == StepType::Job ? runPart() : m_scheduler.FromOwnThread(runPart);
    }

    // Queues work that the main thread starts at the end of a frame. Any thread may call this.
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
        if (!m_ends.HavePrerequisitesEnded({work.frame, part.step})) return Postpone(work);
        if (part.IsOnMain()) return RunInBackground(work);
        if (part.place == PeerPlace::BackgroundThreads) {
            return m_backgroundThreads->Start(work.frame, work.part, [this, work] { EndPart(work.frame, work.part); });
        }
        const PlanStep& step = m_plan.steps[part.step];
        const BackgroundBody& body = m_backgroundBodies.emplace_back(BackgroundBody{this, work.frame, work.part});
        // A burst's jobs are detached one by one only if no step waits for it, because nothing tells when they have all
        // ended.
        const bool submitsHere = step.settings.type == StepType::Burst &&
                                 step.settings.from == BurstSource::MainThread && !m_isAwaited[part.step];
        if (!submitsHere || work.task != kWholePart) return m_scheduler.Detach(body, work.task);
        for (uint32_t task = 0; task < step.tasks; ++task) {
            m_workload.NoteSubmission(work.frame, step.firstVertex, task);
            m_scheduler.Detach(body, task);
        }
    }

    void RunInBackground(const BackgroundWork& work) {
        const PeerPart& part = m_layout.parts[work.part];
        if (part.offMain && !part.IsOnMain() && m_hasWorkers && m_workload.IsMainThread() && !m_finishing) {
            return Postpone(work);
        }
        if (work.task != kWholePart) return m_setup.flags.RunTask(work.frame, part.vertices[0], work.task);
        RunPart(work.frame, work.part, true);
    }

    Workload& m_workload;
    const Plan& m_plan;
    PeerSetup m_setup;
    const PeerLayout& m_layout;
    const bool m_hasWorkers;
    const std::vector<bool> m_isAwaited;    // for each step: whether a step that may outlive its frame waits for it
    alignas(128) bool m_finishing = false;  // set after the last frame, when background work can delay nothing
    std::deque<BackgroundBody> m_backgroundBodies;
    std::mutex m_mutex;
    std::vector<BackgroundWork> m_postponed;
    StepEnds m_ends;
    // The threads come last, so that they end before what they use.
    alignas(128) Scheduler m_scheduler;
    PartRunner<Scheduler> m_runner;
    std::optional<BackgroundThreads> m_backgroundThreads;
    OwnThreads m_ownThreads;
};

template <class Scheduler>
EngineKind PeerKind(std::string_view name, std::string library) {
    const auto create = [](Workload& workload, uint32_t threads) -> std::unique_ptr<Engine> {
        return std::make_unique<PeerEngine<Scheduler>>(workload, threads);
    };
    return {name, std::move(library), create, MakeMicro<Scheduler>, Scheduler::kFeatures.prebuiltGraphs};
}

}  // namespace chika::bench
