// This is Sugiyama's method. Longest paths give the columns, and the barycentre heuristic orders each column.
#include "model/graph_layout.hpp"

#include <chika/trace/trace.hpp>

#include <cmath>

namespace chika::viewer {
namespace {

constexpr float kTrunkRows = 0.25F;
// Limits the time and memory that long edges take.
constexpr size_t kMostTrunkPoints = 100'000;
// Further sweeps changed little in graphs of game frames.
constexpr int kSweeps = 9;

// A node, or a point of a trunk.
struct Vertex {
    float rows = 1;
    float y = 0;
};

// Moves the vertices of a column as little as possible, so that they keep their order and do not overlap. Neighbours
// that collide are joined into a block, which is centred on where its members want to be.
void SpreadColumn(std::span<const uint32_t> column, std::vector<Vertex>& vertices) {
    struct Block {
        size_t count;
        double rows;
        double sumOfTops;  // for each member, where it wants the top of the block

        double Top() const { return sumOfTops / static_cast<double>(count); }
    };
    std::vector<Block> blocks;
    for (const uint32_t index : column) {
        Block block{1, vertices[index].rows, vertices[index].y - vertices[index].rows / 2};
        for (; !blocks.empty() && blocks.back().Top() + blocks.back().rows > block.Top(); blocks.pop_back()) {
            const Block& above = blocks.back();
            block = {above.count + block.count, above.rows + block.rows,
                     above.sumOfTops + block.sumOfTops - above.rows * static_cast<double>(block.count)};
        }
        blocks.push_back(block);
    }
    auto next = column.begin();
    for (const Block& block : blocks) {
        double top = block.Top();
        for (size_t member = 0; member < block.count; ++member) {
            Vertex& vertex = vertices[*next++];
            vertex.y = static_cast<float>(top + vertex.rows / 2);
            top += vertex.rows;
        }
    }
}

void FollowNeighbours(std::vector<uint32_t>& column, const trace::IndexLists& neighbours,
                      std::vector<Vertex>& vertices) {
    for (const uint32_t index : column) {
        if (neighbours[index].empty()) continue;
        float sum = 0;
        for (const uint32_t other : neighbours[index]) sum += vertices[other].y;
        vertices[index].y = sum / static_cast<float>(neighbours[index].size());
    }
    std::ranges::stable_sort(column, {}, [&](uint32_t index) { return vertices[index].y; });
    SpreadColumn(column, vertices);
}

// Parts of the graph that are not connected drift apart during the sweeps. This removes the empty rows between them.
void CloseGaps(std::vector<Vertex>& vertices) {
    std::vector<Vertex*> byHeight(vertices.size());
    std::ranges::transform(vertices, byHeight.begin(), [](Vertex& vertex) { return &vertex; });
    std::ranges::sort(byHeight, {}, &Vertex::y);
    float removed = 0;
    for (size_t place = 1; place < byHeight.size(); ++place) {
        removed = std::max(removed, byHeight[place]->y - byHeight[place - 1]->y - 1);
        byHeight[place]->y -= removed;
    }
}

// Gives each node its column, and makes room for its trunk.
void AssignColumns(GraphLayout& layout, std::span<const std::pair<uint32_t, uint32_t>> edges) {
    std::vector<GraphLayout::Node>& nodes = layout.nodes;
    for (const auto& [from, to] : edges) nodes[to].column = std::max(nodes[to].column, nodes[from].column + 1);
    std::vector<uint32_t> skipped(nodes.size());
    for (const auto& [from, to] : edges) {
        skipped[from] = std::max(skipped[from], nodes[to].column - nodes[from].column - 1);
    }
    size_t points = 0;
    for (const uint32_t count : skipped) points += count;
    for (size_t index = 0; index < nodes.size(); ++index) {
        layout.columns = std::max(layout.columns, nodes[index].column + 1);
        if (points <= kMostTrunkPoints) nodes[index].trunk.resize(skipped[index]);
    }
}

}  // namespace

GraphLayout LayOutGraph(size_t nodeCount, std::span<const std::pair<uint32_t, uint32_t>> edges) {
    GraphLayout layout;
    if (nodeCount == 0) return layout;
    layout.nodes.resize(nodeCount);
    AssignColumns(layout, edges);

    std::vector<Vertex> vertices(nodeCount);
    std::vector<std::vector<uint32_t>> columns(layout.columns);
    std::vector<uint32_t> firstTrunkVertex(nodeCount);
    std::vector<trace::IndexLists::Pair> links;
    for (uint32_t index = 0; index < nodeCount; ++index) {
        const GraphLayout::Node& node = layout.nodes[index];
        columns[node.column].push_back(index);
        firstTrunkVertex[index] = static_cast<uint32_t>(vertices.size());
        for (size_t step = 0; step < node.trunk.size(); ++step) {
            const auto added = static_cast<uint32_t>(vertices.size());
            vertices.push_back({kTrunkRows});
            columns[node.column + 1 + step].push_back(added);
            links.emplace_back(step == 0 ? index : added - 1, added);
        }
    }
    for (const auto& [from, to] : edges) {
        const uint32_t skipped = layout.nodes[to].column - layout.nodes[from].column - 1;
        const bool followsTrunk = skipped > 0 && !layout.nodes[from].trunk.empty();
        links.emplace_back(followsTrunk ? firstTrunkVertex[from] + skipped - 1 : from, to);
    }
    const trace::IndexLists toTheRight(vertices.size(), links);
    for (auto& [from, to] : links) std::swap(from, to);
    const trace::IndexLists toTheLeft(vertices.size(), links);

    for (int sweep = 0; sweep < kSweeps; ++sweep) {
        const bool rightwards = sweep % 2 == 0;
        for (size_t step = 0; step < columns.size(); ++step) {
            FollowNeighbours(columns[rightwards ? step : columns.size() - 1 - step],
                             rightwards ? toTheLeft : toTheRight, vertices);
        }
    }

    CloseGaps(vertices);
    const float top = std::ranges::min(vertices, {}, &Vertex::y).y - 0.5F;
    layout.rows = std::ranges::max(vertices, {}, &Vertex::y).y + 0.5F - top;
    for (size_t index = 0; index < nodeCount; ++index) {
        GraphLayout::Node& node = layout.nodes[index];
        node.y = vertices[index].y - top;
        for (size_t step = 0; step < node.trunk.size(); ++step) {
            node.trunk[step] = vertices[firstTrunkVertex[index] + step].y - top;
        }
    }
    return layout;
}

}  // namespace chika::viewer
