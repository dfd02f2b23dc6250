#pragma once

#include <unordered_map>

#include "model/findings.hpp"
#include "model/graph_layout.hpp"

namespace chika::viewer {

// The jobs of one frame or range, and what orders them.
struct FrameGraph {
    // More than this could not be read, and would make each picture slow.
    static constexpr size_t kMostJobs = 20'000;

    // One job, or a loop with all its chunks. Jobs that have the same name and the same edges are a loop in all but
    // name, so they share a node too.
    struct Node {
        std::string Parts() const;  // "12 chunks", "3 jobs", or empty for one plain job

        JobIndex job = kNone;  // the longest, if there are several
        uint32_t jobs = 1;
        int64_t timeNs = 0;     // how long it ran within the range, added up over its chunks
        int64_t longestNs = 0;  // how long it would take with enough threads: for a loop, its longest chunk
        // How much longer it could take, with enough threads, before the critical path would end later.
        int64_t slackNs = 0;
        uint32_t chunks = 0;  // 0 unless it is a loop
        bool isCritical = false;
        bool outlastsPath = false;  // it ends after the critical path, as background work may, so it has no slack
    };

    enum class EdgeKind : uint8_t {
        Dependency,
        Spawn,  // the first job scheduled the second
        Wait,   // the code that scheduled the second job had just waited for the first
    };

    struct Edge {
        uint32_t from = 0;
        uint32_t to = 0;
        EdgeKind kind = EdgeKind::Dependency;
        bool isCritical = false;

        auto operator<=>(const Edge&) const = default;
    };

    // If the range holds more than kMostJobs, the graph has no nodes, and `jobCount` tells why.
    explicit FrameGraph(Extent of);

    // Returns kNone if the job is not in the graph.
    uint32_t NodeOf(JobIndex job) const;
    // "frame 87", or the length of the range.
    std::string Title() const;
    // The graph in Graphviz's language.
    std::string ToDot() const;

    Extent extent;
    size_t jobCount = 0;
    std::vector<Node> nodes;  // in the order in which they started
    std::vector<Edge> edges;  // sorted; each leads to a later node
    std::unordered_map<JobIndex, uint32_t> nodeOfJob;
    GraphLayout layout;
};

}  // namespace chika::viewer
