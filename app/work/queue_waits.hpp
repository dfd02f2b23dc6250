// Measures how long each task waits between becoming ready and starting. The waits are computed from the plan and from
// timestamps that the tasks take, so they mean the same on every engine.
#pragma once

#include <cstdint>
#include <vector>

#include "work/plan.hpp"
#include "work/task_observer.hpp"

namespace chika::bench {

class QueueWaits final : public TaskObserver {
public:
    // The most tasks that are tracked. Only whole frames are tracked, so none is if a single frame has more.
    static constexpr uint64_t kMostTasks = 250'000;

    // Timestamps in nanoseconds, all from one clock. An event that has not happened is 0.
    struct Times {
        double submitted = 0;  // of a burst's job
        double started = 0;
        double ended = 0;
    };

    explicit QueueWaits(const Plan& plan);

    bool FollowsAnyFrame() const { return !m_frameStarts.empty(); }
    void BeginFrame(uint32_t frame, double nowNs);
    // Returns null if the frame is not tracked.
    Times* Of(uint32_t frame, uint32_t vertex, uint32_t task);

    void OnFrameBegin(uint32_t frame) override;
    void OnSubmit(uint32_t frame, uint32_t vertex, uint32_t task) override;
    void OnStart(uint32_t frame, uint32_t vertex, uint32_t task) override;
    void OnEnd(uint32_t frame, uint32_t vertex, uint32_t task, uint32_t count) override;

    // Call this after a repetition. It appends one wait for each job that ran. A loop or a fork-join adds one wait,
    // which ends when its first task starts.
    void MoveTo(std::vector<double>& waitsNs);

private:
    void Stamp(uint32_t frame, uint32_t vertex, uint32_t task, double Times::* moment);
    // Adds the waits of a vertex that could start at `readyNs`, and returns when it ended.
    double AddVertex(uint32_t frame, uint32_t index, double readyNs, std::vector<double>& waitsNs);

    const Plan& m_plan;
    std::vector<uint64_t> m_firstTask;  // for each vertex; one extra entry holds the number of tasks in a frame
    std::vector<double> m_frameStarts;
    std::vector<Times> m_times;
};

}  // namespace chika::bench
