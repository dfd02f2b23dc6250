#pragma once

#include <atomic>
#include <vector>

#include "work/workload.hpp"

namespace chika::bench {

// Emulates failure propagation on a scheduler that cannot cancel single tasks. A failing task catches its own exception
// and sets a flag. Its dependents see the flag and return without doing their work.
class FailureFlags {
public:
    explicit FailureFlags(Workload& workload);

    void RunJob(uint32_t frame, uint32_t vertex);
    // False if the group's tasks are not to run.
    bool BeginGroup(uint32_t frame, uint32_t vertex);
    void RunTask(uint32_t frame, uint32_t vertex, uint32_t task);
    void RunItems(uint32_t frame, uint32_t vertex, uint32_t begin, uint32_t end);
    // Runs a job, or all the tasks of a group, on this thread.
    void RunWhole(uint32_t frame, uint32_t vertex);

private:
    bool IsSkipped(uint32_t frame, const Vertex& vertex) const;

    Workload& m_workload;
    const Plan& m_plan;
    // One flag for each vertex is enough, although background work of several frames may overlap. In a plan with
    // failures such work depends on no other step of its frame, so every frame writes the same value.
    std::vector<std::atomic<bool>> m_failed;
};

}  // namespace chika::bench
