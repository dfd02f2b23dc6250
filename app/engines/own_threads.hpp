#pragma once

#include <functional>
#include <string>
#include <thread>
#include <vector>

#include "engines/step_ends.hpp"

namespace chika::bench {

// A scenario's "threads", such as a render thread. Each runs its steps one after another and frame by frame, and sleeps
// until the prerequisites of the next one have ended.
class OwnThreads {
public:
    // Returns when the step has ended.
    using RunStep = std::function<void(StepRun)>;
    using Serve = std::function<void(const RunStep&)>;
    // The main function of one thread. It must prepare the thread for its scheduler and then call `serve`, which
    // returns at shutdown.
    using Life = std::function<void(const std::string& name, const Serve& serve)>;

    OwnThreads(const Plan& plan, StepEnds& ends, const Life& life);
    ~OwnThreads();

    // Waits until the threads have run all the steps of the repetition.
    void Finish();

private:
    explicit OwnThreads(StepEnds& ends) : m_ends(ends) {}

    void RunEveryRepetition(const std::vector<StepRun>& runs, const RunStep& runStep);

    StepEnds& m_ends;
    std::vector<StepRun> m_lastRuns;
    std::vector<std::jthread> m_threads;
};

}  // namespace chika::bench
