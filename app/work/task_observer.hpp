#pragma once

#include <cstdint>

namespace chika::bench {

// Receives the events of a workload's tasks, in the same way on every engine. Observing is too slow for a timed run.
class TaskObserver {
public:
    virtual ~TaskObserver() = default;

    // On the main thread, around the engine's RunFrame.
    virtual void OnFrameBegin(uint32_t frame) = 0;
    virtual void OnFrameEnd(uint32_t /*frame*/) {}
    // A job of a burst is about to be handed to the scheduler.
    virtual void OnSubmit(uint32_t /*frame*/, uint32_t /*vertex*/, uint32_t /*task*/) {}
    // On the thread that runs the task. `count` is 1, except for a range of a loop with an automatic grain.
    virtual void OnStart(uint32_t frame, uint32_t vertex, uint32_t task) = 0;
    virtual void OnEnd(uint32_t frame, uint32_t vertex, uint32_t task, uint32_t count) = 0;
};

}  // namespace chika::bench
