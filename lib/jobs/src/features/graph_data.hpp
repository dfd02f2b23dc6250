#pragma once

#include <chika/jobs/detail/traits.hpp>
#include <chika/jobs/job_system.hpp>

#include "platform/sync.hpp"
#include "storage/entry.hpp"

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace chika::jobs::detail {

// For each node, a list of others.
class Adjacency {
public:
    using Link = std::pair<uint32_t, uint32_t>;

    Adjacency() = default;
    Adjacency(size_t nodeCount, std::span<const Link> links, bool reversed);

    std::span<const uint32_t> operator[](uint32_t node) const {
        return {m_targets.data() + m_first[node], m_targets.data() + m_first[node + 1]};
    }

private:
    std::vector<uint32_t> m_first;
    std::vector<uint32_t> m_targets;
};

struct GraphData {
    std::vector<SmallJobFunction> functions;
    std::vector<Label> labels;
    std::vector<Adjacency::Link> links;

    bool compiled = false;
    Adjacency successors;
    Adjacency predecessors;
    std::vector<uint32_t> sources;

    // Prerequisites still to end. A node puts its own count back as it becomes ready, so a run needs no reset...
    std::vector<Atomic<uint32_t>> pending;
    std::atomic<bool> interrupted = true;  // ...unless the last one did not reach every node
    std::vector<Entry> ranAs;              // each node's job, during a capture

    std::atomic<bool> running = false;
    JobSystem* jobs = nullptr;
    JobHandle run;
};

// Schedules a compiled graph that is not running.
JobHandle RunGraph(GraphData& graph, JobSystem& jobs, Prerequisites prerequisites, JobName name, JobOptions options);

}  // namespace chika::jobs::detail
