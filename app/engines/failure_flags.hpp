#pragma once

#include <atomic>
#include <vector>

#include "work/workload.hpp"

namespace chika::bench {

// Failures on a scheduler that cannot skip single tasks: each catches its own, and its dependents read a flag and
// return.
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
    // Background work of several frames may overlap. With failures it comes after no other step of its frame, so all
    // frames write the same.
    std::vector<std::atomic<bool>> m_failed;
};

}  // namespace chika::bench
