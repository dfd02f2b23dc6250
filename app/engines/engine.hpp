#pragma once

#include <cstdint>
#include <functional>
#include <stdexcept>

#include "results/results.hpp"
#include "work/workload.hpp"

namespace chika::bench {

// Runs a workload's plan on one scheduler. The constructor is not timed. It does what a program would do once, such as
// starting threads and sizing buffers. An engine never lets a PlannedFailure escape.
class Engine {
public:
    virtual ~Engine() = default;

    // Calls `measure` in the context where the scheduler performs best, such as inside its arena, or on a worker if
    // other threads can only block. Call the other functions from inside `measure`.
    virtual void Host(const std::function<void()>& measure) { measure(); }
    // Starts the steps of this frame, and returns when they have ended, except those that may outlive the frame.
    virtual void RunFrame(uint32_t frame) = 0;
    // Call this after the last frame. It waits for the steps that outlived their frames.
    virtual void FinishBackground() {}
    // The scheduler's running totals, between repetitions. Not timed.
    virtual Statistics ReadStatistics() { return {}; }
    // Returns a phrase for each feature that the plan needs and the scheduler lacks, which says how it is emulated.
    virtual std::vector<std::string> Emulated() const { return {}; }
};

// An engine's constructor throws this if the plan needs something that the scheduler lacks. The case is then skipped.
class Unsupported : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

}  // namespace chika::bench
