// Building and checking a graph.
#include <chika/jobs/job_graph.hpp>

#include "features/graph_data.hpp"

#include <algorithm>
#include <numeric>
#include <string>

namespace chika::jobs {
namespace detail {
namespace {

void RefuseIfRunning(const GraphData& graph) {
    if (graph.running.load(kAcquire)) throw JobUsageError("the graph is still running: wait for its last run first");
}

// For each node, how many of its prerequisites can never end because of a cycle.
std::vector<size_t> BlockedPrerequisites(const GraphData& graph) {
    std::vector<size_t> blocked(graph.functions.size());
    for (uint32_t node = 0; node < blocked.size(); ++node) blocked[node] = graph.predecessors[node].size();
    for (std::vector<uint32_t> ready = graph.sources; !ready.empty();) {
        const uint32_t node = ready.back();
        ready.pop_back();
        for (const uint32_t next : graph.successors[node]) {
            if (--blocked[next] == 0) ready.push_back(next);
        }
    }
    return blocked;
}

void RefuseCycles(const GraphData& graph) {
    const std::vector<size_t> blocked = BlockedPrerequisites(graph);
    const auto first = std::ranges::find_if(blocked, [](size_t count) { return count != 0; });
    if (first == blocked.end()) return;

    // Every blocked node has a blocked prerequisite, so walking back must come round.
    const auto back = [&](uint32_t node) {
        return *std::ranges::find_if(graph.predecessors[node], [&](uint32_t other) { return blocked[other] != 0; });
    };
    auto start = static_cast<uint32_t>(first - blocked.begin());
    for (std::vector<bool> seen(blocked.size()); !seen[start]; start = back(start)) seen[start] = true;
    const auto nameOf = [&](uint32_t node) { return std::string(profiler::detail::NameText(graph.labels[node].name)); };
    std::string text = "the graph has a cycle: " + nameOf(start);
    for (uint32_t node = back(start); node != start; node = back(node)) text += " needs " + nameOf(node);
    throw JobUsageError(text + " needs " + nameOf(start));
}

}  // namespace

Adjacency::Adjacency(size_t nodeCount, std::span<const Link> links, bool reversed)
    : m_first(nodeCount + 1), m_targets(links.size()) {
    for (const auto& [from, to] : links) ++m_first[(reversed ? to : from) + 1];
    std::partial_sum(m_first.begin(), m_first.end(), m_first.begin());
    std::vector<uint32_t> next = m_first;
    for (const auto& [from, to] : links) m_targets[next[reversed ? to : from]++] = reversed ? from : to;
}

}  // namespace detail

JobGraph::JobGraph() : m_data(std::make_unique<detail::GraphData>()) {}
JobGraph::JobGraph(JobGraph&&) noexcept = default;
JobGraph& JobGraph::operator=(JobGraph&&) noexcept = default;
JobGraph::~JobGraph() = default;

JobGraph::Node JobGraph::AddNode(SmallJobFunction function, detail::Label label) {
    detail::RefuseIfRunning(*m_data);
    m_data->compiled = false;
    m_data->labels.push_back(label);
    m_data->functions.push_back(std::move(function));
    return {static_cast<uint32_t>(Size() - 1)};
}

void JobGraph::AddDependency(Node before, Node after) {
    detail::RefuseIfRunning(*m_data);
    if (before.index >= Size() || after.index >= Size()) throw std::out_of_range("the node is not in this graph");
    m_data->compiled = false;
    m_data->links.emplace_back(before.index, after.index);
}

size_t JobGraph::Size() const {
    return m_data->functions.size();
}

void JobGraph::Compile() {
    detail::GraphData& graph = *m_data;
    if (graph.compiled) return;
    graph.successors = {Size(), graph.links, false};
    graph.predecessors = {Size(), graph.links, true};
    graph.sources.clear();
    for (uint32_t node = 0; node < Size(); ++node) {
        if (graph.predecessors[node].empty()) graph.sources.push_back(node);
    }
    detail::RefuseCycles(graph);
    graph.pending = std::vector<detail::Atomic<uint32_t>>(Size());
    graph.ranAs.assign(Size(), 0);
    graph.interrupted = true;
    graph.compiled = true;
}

JobHandle JobGraph::Run(JobSystem& jobs, Prerequisites prerequisites, JobName name, JobOptions options) {
    detail::RefuseIfRunning(*m_data);
    Compile();
    return detail::RunGraph(*m_data, jobs, prerequisites, name, options);
}

}  // namespace chika::jobs
