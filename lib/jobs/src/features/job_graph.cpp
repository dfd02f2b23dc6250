// Building and checking a graph.
#include <chika/jobs/job_graph.hpp>

#include "features/graph_data.hpp"
#include "system/runtime_holder.hpp"
#include "worker/submit.hpp"

#include <algorithm>
#include <numeric>
#include <string>

namespace chika::jobs {
namespace detail {
namespace {

Failure FailureIfRunning(const GraphData* graph) {
    if (graph == nullptr || !graph->isRunning.load(kAcquire)) return {};
    return {Failure::kUsage, "the graph is still running: wait for its last run first"};
}

void ThrowIfRunning(const GraphData* graph) {
    if (const Failure failure = FailureIfRunning(graph)) failure.Throw();
}

[[noreturn]] void ThrowNoSuchNode() {
    constexpr const char* kText = "the node is not in this graph";
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
    throw std::out_of_range(kText);
#else
    platform::Abort(kText);
#endif
}

GraphData* MakeIfNull(GraphData*& graph) {
    if (graph == nullptr) graph = New<GraphData>(GetDefaultAllocator(), GetDefaultAllocator());
    return graph;
}

// Puts into `order` every node that is not behind a cycle. For the others, it leaves a count in `pending`.
void SortNodes(GraphData& graph) {
    graph.order.Clear();
    for (uint32_t node = 0; node < graph.pending.size(); ++node) {
        graph.pending[node].store(static_cast<uint32_t>(graph.predecessors[node].size()), kRelaxed);
        if (graph.predecessors[node].empty()) graph.order.AddReserved(node);
    }
    graph.sourceCount = graph.order.size();
    for (size_t done = 0; done < graph.order.size(); ++done) {
        for (const uint32_t next : graph.successors[graph.order[done]]) {
            const uint32_t left = graph.pending[next].load(kRelaxed) - 1;
            graph.pending[next].store(left, kRelaxed);
            if (left == 0) graph.order.AddReserved(next);
        }
    }
}

// For after SortNodes.
Failure FindGraphCycle(GraphData& graph) {
    if (graph.order.size() == graph.pending.size()) return {};
    const auto isBlocked = [&](uint32_t node) { return graph.pending[node].load(kRelaxed) != 0; };
    uint32_t start = 0;
    while (!isBlocked(start)) ++start;

    // Every blocked node has a blocked prerequisite, so walking back must come round.
    const auto back = [&](uint32_t node) { return *std::ranges::find_if(graph.predecessors[node], isBlocked); };
    while (std::exchange(graph.ranAs[start], 1) == 0) start = back(start);
    const auto nameOf = [&](uint32_t node) { return std::string(profiler::detail::NameText(graph.labels[node].name)); };
    std::string text = "the graph has a cycle: " + nameOf(start);
    for (uint32_t node = back(start); node != start; node = back(node)) text += " needs " + nameOf(node);
    return {Failure::kUsage, text + " needs " + nameOf(start), graph.allocator};
}

bool BuildAdjacency(GraphData& graph) {
    Buffer<Adjacency::Link> links(graph.allocator);
    if (!AddNeededLinks(graph, links) || !links.Reserve(links.size() + graph.links.size())) return false;
    for (const Adjacency::Link& link : graph.links) links.AddReserved(link);
    const size_t size = graph.functions.size();
    const std::span<const Adjacency::Link> all(links.begin(), links.size());
    return graph.successors.Build(size, all, false) && graph.predecessors.Build(size, all, true) &&
           graph.pending.Assign(size) && graph.ranAs.Assign(size) && graph.costs.Assign(size) &&
           graph.typicalTicks.Assign(size) && graph.order.Reserve(size);
}

JobResult<> CompileGraph(GraphData*& data, bool lacksMemory) {
    GraphData* graph = lacksMemory ? nullptr : MakeIfNull(data);
    if (graph != nullptr && graph->isCompiled) return {};
    if (graph == nullptr || !BuildAdjacency(*graph)) return {WaitResult::Failed, Failure(Failure::kRefused)};
    SortNodes(*graph);
    if (Failure cycle = FindGraphCycle(*graph)) return {WaitResult::WouldDeadlock, std::move(cycle)};
    graph->wasInterrupted = true;
    graph->runCount = 0;
    graph->isCompiled = true;
    return {};
}

}  // namespace

bool Adjacency::Build(size_t nodeCount, std::span<const Link> links, bool reversed) {
    // Counted two places on, so that filling each list moves its start to where it belongs.
    if (!m_first.Assign(nodeCount + 2) || !m_targets.Assign(links.size())) return false;
    for (const auto& [from, to] : links) ++m_first[(reversed ? to : from) + 2];
    std::partial_sum(m_first.begin(), m_first.end(), m_first.begin());
    for (const auto& [from, to] : links) m_targets[m_first[(reversed ? to : from) + 1]++] = reversed ? from : to;
    return true;
}

}  // namespace detail

JobGraph& JobGraph::operator=(JobGraph&& other) noexcept {
    if (this != &other) {
        if (m_data != nullptr) detail::Delete(m_data->allocator, m_data);
        m_data = std::exchange(other.m_data, nullptr);
        m_lacksMemory = std::exchange(other.m_lacksMemory, false);
    }
    return *this;
}

JobGraph::~JobGraph() {
    if (m_data != nullptr) detail::Delete(m_data->allocator, m_data);
}

JobGraph::Node JobGraph::AddNode(SmallJobFunction function, detail::Label label, const DataAccess& first,
                                 const DataAccess& second) {
    detail::ThrowIfRunning(m_data);
    m_lacksMemory = m_lacksMemory || detail::MakeIfNull(m_data) == nullptr || !m_data->labels.Add(label) ||
                    !m_data->functions.Add(std::move(function));
    if (m_lacksMemory) return {};
    m_data->isCompiled = false;
    const auto node = static_cast<uint32_t>(Size() - 1);
    for (const DataAccess* access : {&first, &second}) {
        m_lacksMemory |= access->m_lacksMemory;
        for (const uint32_t data : access->m_names)
            m_lacksMemory |= !m_data->declarations.Add(detail::Declaration{node, data, access->m_writes});
    }
    return {node};
}

SmallJobFunction JobGraph::MakeLoop(detail::LoopCount count, uint32_t grain, SmallJobFunction body) {
    detail::ThrowIfRunning(m_data);
    m_lacksMemory = m_lacksMemory || detail::MakeIfNull(m_data) == nullptr ||
                    !m_data->loops.Add(detail::LoopNode{std::move(count), grain, std::move(body)});
    if (m_lacksMemory) return {};
    return [graph = m_data, loop = m_data->loops.size() - 1] { detail::StartLoop(*graph, loop); };
}

void JobGraph::AddDependency(Node before, Node after) {
    detail::ThrowIfRunning(m_data);
    if (m_lacksMemory) return;
    if (before.index >= Size() || after.index >= Size()) detail::ThrowNoSuchNode();
    m_data->isCompiled = false;
    m_lacksMemory = !m_data->links.Add(before.index, after.index);
}

size_t JobGraph::Size() const {
    return m_data != nullptr ? m_data->functions.size() : 0;
}

void JobGraph::Compile() {
    detail::CompileGraph(m_data, m_lacksMemory).Take();
}

JobResult<> JobGraph::TryCompile() {
    if (detail::Failure failure = detail::FailureIfRunning(m_data)) {
        return {WaitResult::WouldDeadlock, std::move(failure)};
    }
    return detail::CompileGraph(m_data, m_lacksMemory);
}

JobHandle JobGraph::Run(JobSystem& jobs, Prerequisites prerequisites, JobName name, JobOptions options) {
    detail::ThrowIfRunning(m_data);
    JobResult<> compiled = detail::CompileGraph(m_data, m_lacksMemory);
    if (compiled.Result() == WaitResult::Failed) {
        const detail::ScopedContext context(jobs);
        const detail::Label label = detail::LabelFor<JobGraph>(name, options);
        if (!context) return detail::Access::HolderOf(jobs).Refuse(label);
        detail::Refuse(*context);
        return detail::ReportIfDetached(*context, label);
    }
    compiled.Take();
    return detail::RunGraph(*m_data, jobs, prerequisites, name, options);
}

}  // namespace chika::jobs
