#pragma once

#include <chika/jobs/detail/buffer.hpp>
#include <chika/jobs/job_graph.hpp>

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
    // Returns false if memory was refused.
    [[nodiscard]] bool Build(size_t nodeCount, std::span<const Link> links, bool reversed);

    std::span<const uint32_t> operator[](uint32_t node) const {
        return {m_targets.begin() + m_first[node], m_targets.begin() + m_first[node + 1]};
    }

private:
    Buffer<uint32_t> m_first;
    Buffer<uint32_t> m_targets;
};

// One node's use of one piece of data.
struct Declaration {
    uint32_t node;
    uint32_t data;  // the id of its name
    bool writes;
};

struct LoopNode {
    LoopCount count;
    uint32_t grain;
    SmallJobFunction body;
};

// What the last runs have shown of a node. It is worked out between runs, and only read during one.
struct NodeCost {
    float path = 0;  // the ticks of the longest chain of work from its start to the end of the graph
    bool isRanked = false;
    bool isTiny = false;  // it takes less time than handing it to another thread would
    bool mayBeLong = false;
};

// The state behind a JobGraph. Only the files of that feature see it.
struct GraphData {
    explicit GraphData(const JobAllocator& from) : allocator(from) {}

    JobAllocator allocator;

    // As the user built it.
    Buffer<SmallJobFunction> functions{allocator};
    Buffer<Label> labels{allocator};
    Buffer<Adjacency::Link> links{allocator};
    Buffer<Declaration> declarations{allocator};  // by node
    Buffer<LoopNode> loops{allocator};

    // Compiled from that.
    bool isCompiled = false;
    Adjacency successors{allocator};
    Adjacency predecessors{allocator};
    Buffer<uint32_t> order{allocator};  // each node comes after its predecessors, and those with none come first
    size_t sourceCount = 0;

    // Each node's usual time with its children, or 0 until it has run. Running nodes write here, so it is kept apart
    // from the costs, which the threads that schedule nodes read.
    Buffer<float> typicalTicks{allocator};
    Buffer<NodeCost> costs{allocator};
    uint32_t runCount = 0;  // since it was compiled
    std::atomic<bool> haveCostsChanged = false;

    // The prerequisites that have yet to end. A node puts its own count back as it becomes ready, so a run needs no
    // reset unless the last one was interrupted.
    Buffer<Atomic<uint32_t>> pending{allocator};
    std::atomic<bool> wasInterrupted = true;
    Buffer<Entry> ranAs{allocator};  // each node's job, during a capture

    std::atomic<bool> isRunning = false;
    const Runtime* runtime = nullptr;
    JobHandle run;
    uint32_t firstTinySource = 0;
};

// Adds the edges that follow from the nodes' declarations, but for those that others imply. Returns false if memory was
// refused.
[[nodiscard]] bool AddNeededLinks(const GraphData& graph, Buffer<Adjacency::Link>& links);

// Schedules a compiled graph that is not running.
JobHandle RunGraph(GraphData& graph, JobSystem& jobs, Prerequisites prerequisites, JobName name, JobOptions options);
// What the node of one of the graph's loops does.
void StartLoop(GraphData& graph, size_t index);

}  // namespace chika::jobs::detail
