#include "engines/own_threads.hpp"

#include "engines/task_recorder.hpp"

namespace chika::bench {

// Delegates so that the destructor runs even if a thread cannot start.
OwnThreads::OwnThreads(const Plan& plan, StepEnds& ends, const Life& life) : OwnThreads(ends) {
    for (uint32_t thread = 0; thread < plan.threads.size(); ++thread) {
        std::vector<StepRun> runs;
        for (uint32_t frame = 0; frame < plan.frames; ++frame) {
            for (uint32_t step = 0; step < plan.steps.size(); ++step) {
                if (plan.steps[step].settings.thread == thread && plan.steps[step].StartsIn(frame)) {
                    runs.push_back({frame, step});
                }
            }
        }
        if (runs.empty()) continue;
        m_lastRuns.push_back(runs.back());
        m_threads.emplace_back([this, life, name = plan.threads[thread], runs = std::move(runs)] {
            NameOwnThread(name);
            life(name, [&](const RunStep& runStep) { RunEveryRepetition(runs, runStep); });
        });
    }
}

OwnThreads::~OwnThreads() {
    m_ends.Stop();
}

void OwnThreads::Finish() {
    for (const StepRun run : m_lastRuns) m_ends.AwaitEnd(run);
}

void OwnThreads::RunEveryRepetition(const std::vector<StepRun>& runs, const RunStep& runStep) {
    for (uint64_t repetition = 1; m_ends.AwaitRepetition(repetition); ++repetition) {
        for (const StepRun run : runs) {
            if (!m_ends.AwaitPrerequisites(run)) return;
            runStep(run);
            m_ends.NoteEnd(run);
        }
    }
}

}  // namespace chika::bench
