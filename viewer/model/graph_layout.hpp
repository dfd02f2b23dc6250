// Lays out a directed acyclic graph in columns, with every edge leading from left to right.
#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace chika::viewer {

// Heights are in rows. A node takes one row, including the gap between it and its neighbours.
struct GraphLayout {
    struct Node {
        uint32_t column = 0;
        float y = 0;  // of its middle
        // Edges that skip columns share one line, so that they pass between the nodes there. This is the height of that
        // line in each following column. It is empty if the graph is too large, and the edges then go straight.
        std::vector<float> trunk{};
    };

    std::vector<Node> nodes;
    uint32_t columns = 0;
    float rows = 0;
};

// Each edge must lead from a lower index to a higher one, and the edges must be sorted.
GraphLayout LayOutGraph(size_t nodeCount, std::span<const std::pair<uint32_t, uint32_t>> edges);

}  // namespace chika::viewer
