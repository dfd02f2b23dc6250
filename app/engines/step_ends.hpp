// Tracks which steps have ended in which frames, so that threads can wait for each other's steps. It uses a mutex and
// condition variables, as a typical program would, and marks each hand-over in traces.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <vector>

#include "work/plan.hpp"

namespace chika::bench {

// One run of a step, in one frame.
struct StepRun {
    uint32_t frame;
    uint32_t step;
};

class StepEnds {
public:
    explicit StepEnds(const Plan& plan);

    // On the main thread. Frame 0 begins a new repetition, so every step of the last one must have ended by then.
    void BeginFrame(uint32_t frame);
    // Any thread may call the rest. Only the ends that somebody waits for need to be noted.
    void NoteEnd(StepRun run);
    bool HavePrerequisitesEnded(StepRun run);

    // These block. They return false if Stop has been called.
    bool AwaitEnd(StepRun run);
    // Also waits until the run's frame has begun.
    bool AwaitPrerequisites(StepRun run);
    // Repetitions count from 1.
    bool AwaitRepetition(uint64_t repetition);

    void Stop();

private:
    struct Waiter {
        size_t slot;
        std::condition_variable changed{};
    };

    // Each frame has a slot for the end of each step, and then one for its own beginning.
    size_t SlotOf(StepRun run) const { return run.frame * (m_plan.steps.size() + 1) + run.step; }
    size_t SlotOfBeginning(uint32_t frame) const { return SlotOf({frame, 0}) + m_plan.steps.size(); }
    template <class Test>
    bool AllPrerequisites(StepRun run, const Test& test) const;
    void Fill(size_t slot);
    bool Await(size_t slot, uint64_t repetition);

    const Plan& m_plan;
    std::mutex m_mutex;
    std::vector<uint64_t> m_slots;  // the last repetition in which each was filled; empty if no step outlives its frame
    std::vector<Waiter*> m_waiters;
    uint64_t m_repetition = 0;  // it changes only while no step is under way
    bool m_isStopping = false;
};

// For each step: whether a step for which `waits` holds comes after it, and needs to be told of its end.
std::vector<bool> StepsAwaitedBy(const Plan& plan, bool (*waits)(const Step&));

}  // namespace chika::bench
