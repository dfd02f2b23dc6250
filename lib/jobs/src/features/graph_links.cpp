// The edges that follow from what a graph's nodes read and write, and the picture of them.
#include "features/graph_data.hpp"

#include <algorithm>
#include <bitset>
#include <map>
#include <tuple>

namespace chika::jobs {
namespace detail {
namespace {

// An edge that follows from the nodes' declarations.
struct DataLink {
    Adjacency::Link link;
    uint32_t data;

    friend auto operator<=>(const DataLink&, const DataLink&) = default;
};

// Adds the edges among the users of one piece of data, which are in the order in which they were added. A reader
// follows the last writer. A writer follows the readers since then, or that writer if there are none.
bool LinkUsers(std::span<const Declaration> users, Buffer<DataLink>& links) {
    const Declaration* writer = nullptr;
    for (const Declaration& user : users) {
        const Declaration* firstReader = writer != nullptr ? writer + 1 : users.data();
        const bool followsReaders = user.writes && firstReader != &user;
        const std::span before =
            followsReaders ? std::span(firstReader, &user) : std::span(writer, writer != nullptr ? 1 : 0);
        for (const Declaration& each : before) {
            if (!links.Add(DataLink{{each.node, user.node}, user.data})) return false;
        }
        if (user.writes) writer = &user;
    }
    return true;
}

// Graphviz gives a meaning to a backslash, and also to HTML's entities.
std::string Escaped(uint32_t name) {
    std::string text;
    for (const char letter : profiler::detail::NameText(name)) {
        if (letter == '"' || letter == '\\') text += '\\';
        text += letter == '&'    ? "&amp;"
                : letter == '\n' ? "\\n"
                                 : std::string(1, static_cast<unsigned char>(letter) < ' ' ? ' ' : letter);
    }
    return text;
}

bool DeriveLinks(const GraphData& graph, Buffer<DataLink>& links) {
    Buffer<Declaration> sorted(graph.allocator);
    if (!sorted.Reserve(graph.declarations.size())) return false;
    for (const Declaration& each : graph.declarations) sorted.AddReserved(each);
    // Of one node's uses of some data only the first is kept, so a write must come before a read.
    std::ranges::sort(sorted, {},
                      [](const Declaration& each) { return std::tuple(each.data, each.node, !each.writes); });
    const Declaration* end = std::ranges::unique(sorted, {}, [](const Declaration& each) {
                                 return std::pair(each.data, each.node);
                             }).begin();
    for (const Declaration *first = sorted.begin(), *last = first; first != end; first = last) {
        last = std::find_if(first, end, [&](const Declaration& each) { return each.data != first->data; });
        if (!LinkUsers({first, last}, links)) return false;
    }
    std::ranges::sort(links);
    return true;
}

}  // namespace

// Declarations give each node several edges, and in a graph of tiny nodes the edges are most of the cost. A full
// transitive reduction would take memory for every pair of nodes, so this looks back only a fixed number of nodes.
bool AddNeededLinks(const GraphData& graph, Buffer<Adjacency::Link>& links) {
    constexpr uint32_t kWindow = 256;
    using Ancestors = std::bitset<kWindow>;  // bit n stands for the node that was added n before
    Buffer<DataLink> derived(graph.allocator);
    Buffer<Ancestors> ancestors(graph.allocator);
    if (!DeriveLinks(graph, derived) || !links.Reserve(links.size() + derived.size())) return false;
    if (derived.empty()) return true;
    if (!ancestors.Assign(graph.labels.size())) return false;
    std::ranges::sort(derived, {}, [](const DataLink& each) { return std::pair(each.link.second, ~each.link.first); });
    for (const DataLink& each : derived) {
        const auto [before, after] = each.link;
        const uint32_t distance = after - before;
        if (distance < kWindow ? ancestors[after][distance] : !links.empty() && links.Last() == each.link) continue;
        links.AddReserved(each.link);
        if (distance >= kWindow) continue;
        ancestors[after].set(distance);
        // A failure does not pass through a node that runs anyway, so a path through it cannot stand for an edge.
        if (graph.labels[before].traits.Policy() != JobFailurePolicy::RunAnyway)
            ancestors[after] |= ancestors[before] << distance;
    }
    return true;
}

}  // namespace detail

std::string JobGraph::ToDot() const {
    std::string dot = "digraph {\n    node [shape=box];\n";
    if (m_data == nullptr) return dot + "}\n";
    for (size_t node = 0; node < Size(); ++node) {
        dot += "    n" + std::to_string(node) + " [label=\"" + detail::Escaped(m_data->labels[node].name) + "\"];\n";
    }
    std::map<detail::Adjacency::Link, std::string> labels;
    for (const detail::Adjacency::Link& link : m_data->links) labels.try_emplace(link);
    detail::Buffer<detail::DataLink> derived(m_data->allocator);
    if (!detail::DeriveLinks(*m_data, derived)) return {};
    for (const auto& [link, data] : derived) labels[link] += (labels[link].empty() ? "" : ", ") + detail::Escaped(data);
    for (const auto& [link, label] : labels) {
        dot += "    n" + std::to_string(link.first) + " -> n" + std::to_string(link.second);
        dot += label.empty() ? ";\n" : " [label=\"" + label + "\"];\n";
    }
    return dot + "}\n";
}

}  // namespace chika::jobs
