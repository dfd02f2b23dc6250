#pragma once

#include <cstdint>
#include <functional>
#include <stdexcept>

#include "results/results.hpp"
#include "work/workload.hpp"

namespace chika::bench {

// Runs a workload's plan on one scheduler. The constructor does what a program would do once, such as starting threads
// and sizing buffers, and is not timed. No PlannedFailure comes out.
class Engine {
public:
    virtual ~Engine() = default;

    // Calls `measure`, which calls the rest, from where the scheduler is at its best: inside its arena, or on one of
    // its workers if other threads can only block.
    virtual void Host(const std::function<void()>& measure) { measure(); }
    // Starts the steps of this frame, and returns when they have ended, except those that may outlive the frame.
    virtual void RunFrame(uint32_t frame) = 0;
    // After the last frame: returns when those steps have ended too.
    virtual void FinishBackground() {}
    // The scheduler's running totals, between repetitions. Not timed.
    virtual Statistics ReadStatistics() { return {}; }
    // A phrase for each feature of the plan that the scheduler lacks, saying what stands in for it.
    virtual std::vector<std::string> Emulated() const { return {}; }
};

// From an engine's constructor: the plan needs something that this scheduler lacks, and the case is skipped.
class Unsupported : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

}  // namespace chika::bench
