// How long tasks wait between the moment when they could start and the one when they do. It is worked out from the plan
// and the tasks' own clock readings, so it means the same on every engine.
#pragma once

#include <cstdint>
#include <vector>

#include "work/plan.hpp"
#include "work/task_observer.hpp"

namespace chika::bench {

class QueueWaits final : public TaskObserver {
public:
    // It follows as many whole frames as hold this many tasks, which may be none.
    static constexpr uint64_t kMostTasks = 250'000;

    // In nanoseconds on one clock, and 0 for what has not happened.
    struct Times {
        double submitted = 0;  // of a burst's job
        double started = 0;
        double ended = 0;
    };

    explicit QueueWaits(const Plan& plan);

    bool FollowsAnyFrame() const { return !m_frameStarts.empty(); }
    void BeginFrame(uint32_t frame, double nowNs);
    // Null in a frame that it does not follow.
    Times* Of(uint32_t frame, uint32_t vertex, uint32_t task);

    void OnFrameBegin(uint32_t frame) override;
    void OnSubmit(uint32_t frame, uint32_t vertex, uint32_t task) override;
    void OnStart(uint32_t frame, uint32_t vertex, uint32_t task) override;
    void OnEnd(uint32_t frame, uint32_t vertex, uint32_t task, uint32_t count) override;

    // After a repetition: one wait for each job that ran, and one for each loop or fork-join, until its first task.
    void MoveTo(std::vector<double>& waitsNs);

private:
    void Stamp(uint32_t frame, uint32_t vertex, uint32_t task, double Times::* moment);
    // Adds the waits of a vertex that could start at `readyNs`, and returns when it ended.
    double AddVertex(uint32_t frame, uint32_t index, double readyNs, std::vector<double>& waitsNs);

    const Plan& m_plan;
    std::vector<uint64_t> m_firstTask;  // for each vertex, and then the tasks of a frame
    std::vector<double> m_frameStarts;
    std::vector<Times> m_times;
};

}  // namespace chika::bench
