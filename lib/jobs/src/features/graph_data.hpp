#pragma once

#include <chika/jobs/detail/buffer.hpp>
#include <chika/jobs/detail/traits.hpp>
#include <chika/jobs/job_system.hpp>

#include "platform/sync.hpp"
#include "storage/entry.hpp"

#include <cstdint>
#include <span>
#include <utility>

namespace chika::jobs::detail {

class Runtime;

// For each node, a list of others.
class Adjacency {
public:
    using Link = std::pair<uint32_t, uint32_t>;

    explicit Adjacency(const JobAllocator& allocator) : m_first(allocator), m_targets(allocator) {}
    // False if memory was refused.
    [[nodiscard]] bool Build(size_t nodeCount, std::span<const Link> links, bool reversed);

    std::span<const uint32_t> operator[](uint32_t node) const {
        return {m_targets.begin() + m_first[node], m_targets.begin() + m_first[node + 1]};
    }

private:
    Buffer<uint32_t> m_first;
    Buffer<uint32_t> m_targets;
};

struct GraphData {
    explicit GraphData(const JobAllocator& allocator)
        : functions(allocator),
          labels(allocator),
          links(allocator),
          successors(allocator),
          predecessors(allocator),
          sources(allocator),
          pending(allocator),
          ranAs(allocator) {}

    Buffer<SmallJobFunction> functions;
    Buffer<Label> labels;
    Buffer<Adjacency::Link> links;

    bool compiled = false;
    Adjacency successors;
    Adjacency predecessors;
    Buffer<uint32_t> sources;

    // Prerequisites still to end. A node puts its own count back as it becomes ready, so a run needs no reset...
    Buffer<Atomic<uint32_t>> pending;
    std::atomic<bool> interrupted = true;  // ...unless the last one did not reach every node
    Buffer<Entry> ranAs;                   // each node's job, during a capture

    std::atomic<bool> running = false;
    const Runtime* runtime = nullptr;
    JobHandle run;
};

// Schedules a compiled graph that is not running.
JobHandle RunGraph(GraphData& graph, JobSystem& jobs, Prerequisites prerequisites, JobName name, JobOptions options);

}  // namespace chika::jobs::detail
