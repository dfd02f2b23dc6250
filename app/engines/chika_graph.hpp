#pragma once

#include <chika/jobs/job_graph.hpp>
#include <span>
#include <vector>

#include "work/workload.hpp"

namespace chika::bench {

// A dag step with "prebuilt", as a JobGraph that is compiled once and run in each frame.
class alignas(128) PrebuiltStep {
public:
    // `names` has an id for each of the plan's names.
    PrebuiltStep(Workload& workload, const PlanStep& step, std::span<const uint32_t> names);

    // The vertices of other steps that it waits for.
    const std::vector<uint32_t>& Entry() const { return m_entry; }
    jobs::JobHandle Run(jobs::JobSystem& system, uint32_t frame, jobs::Prerequisites after);

private:
    jobs::JobGraph::Node AddNode(uint32_t index, uint32_t name);

    Workload& m_workload;
    uint32_t m_frame = 0;
    std::vector<uint32_t> m_entry;
    jobs::JobGraph m_graph;
};

}  // namespace chika::bench
