#include "model/frame_graph.hpp"

#include "model/text.hpp"

namespace chika::viewer {
namespace {

using GraphEdge = FrameGraph::Edge;
using EdgeKind = FrameGraph::EdgeKind;

JobIndex MakerOf(const Job& job) {
    return job.scheduledBy != kNone ? job.scheduledBy : job.parent;
}

// A loop in a JobGraph is recorded as two jobs: the graph's node, and the loop of the same name that it starts.
bool IsLoopOfGraphNode(const Trace& trace, const Job& job) {
    return job.kind == JobKind::Loop && MakerOf(job) != kNone && trace.jobs[MakerOf(job)].isGraphNode &&
           trace.jobs[MakerOf(job)].name == job.name;
}

// The critical path leaves out the time for which the system took the processor away, so the graph does too.
int64_t RunningNs(const Thread& thread, TimeRange range) {
    int64_t runningNs = range.DurationNs();
    auto off = std::ranges::upper_bound(thread.offCpu, range.startNs, {},
                                        [](const TimeOffCpu& each) { return each.range.endNs; });
    for (; off != thread.offCpu.end() && off->range.startNs < range.endNs; ++off) {
        if (off->state == CpuState::Preempted) runningNs -= off->range.Within(range).DurationNs();
    }
    return runningNs;
}

void AddNodes(FrameGraph& graph, std::span<const SliceIndex> slices) {
    const Trace& trace = graph.extent.run->trace;
    std::vector<JobIndex> jobs;
    for (const SliceIndex index : slices) {
        if (trace.slices[index].kind == SliceKind::Job) jobs.push_back(trace.slices[index].job);
    }
    std::ranges::sort(jobs);
    jobs.erase(std::unique(jobs.begin(), jobs.end()), jobs.end());
    graph.jobCount = jobs.size();
    if (jobs.size() > FrameGraph::kMostJobs) return;

    std::ranges::stable_sort(jobs, {}, [&](JobIndex job) { return trace.StartNs(trace.jobs[job]); });
    for (const JobIndex job : jobs) {
        const uint32_t node =
            IsLoopOfGraphNode(trace, trace.jobs[job]) ? graph.NodeOf(MakerOf(trace.jobs[job])) : kNone;
        graph.nodeOfJob.emplace(job, node != kNone ? node : static_cast<uint32_t>(graph.nodes.size()));
        if (node == kNone) graph.nodes.push_back({job});
    }
    std::vector<int64_t> longestChunkNs(graph.nodes.size());
    for (const SliceIndex index : slices) {
        const Slice& slice = trace.slices[index];
        if (slice.kind != SliceKind::Job || slice.neverRan) continue;
        FrameGraph::Node& node = graph.nodes[graph.NodeOf(slice.job)];
        const int64_t lengthNs =
            RunningNs(trace.threads[slice.thread], TimeRange{slice.startNs, slice.endNs}.Within(graph.extent.range));
        const bool isLoop = trace.jobs[slice.job].kind == JobKind::Loop;
        int64_t& chunkNs = longestChunkNs[graph.NodeOf(slice.job)];
        node.timeNs += lengthNs;
        node.longestNs += isLoop ? std::max<int64_t>(lengthNs - chunkNs, 0) : lengthNs;
        if (isLoop) chunkNs = std::max(chunkNs, lengthNs);
        if (isLoop && slice.resumes == kNone) node.chunks += trace.jobs[slice.job].hasAutoGrain ? 1 : slice.count;
    }
}

void AddEdge(FrameGraph& graph, JobIndex from, JobIndex to, EdgeKind kind) {
    const GraphEdge edge{graph.NodeOf(from), graph.NodeOf(to), kind};
    // Leaving out what goes back in time keeps the graph free of cycles, whatever the file says.
    if (edge.to != kNone && edge.from < edge.to) graph.edges.push_back(edge);
}

JobIndex JobAround(const Trace& trace, const Slice& slice) {
    for (SliceIndex at = slice.enclosing; at != kNone; at = trace.slices[at].enclosing) {
        if (trace.slices[at].kind == SliceKind::Job) return trace.slices[at].job;
    }
    return kNone;
}

// Code that waits for some jobs and then schedules others orders them without any dependency.
void AddWaitEdges(FrameGraph& graph, std::span<const SliceIndex> slices) {
    // Without a limit, a thousand waits and then a thousand jobs would make a million edges.
    constexpr size_t kMostWaits = 16;
    struct Action {
        std::pair<JobIndex, ThreadIndex> by;  // a job, or else a thread's own code
        int64_t timeNs;
        bool schedules;
        JobIndex job;

        auto operator<=>(const Action&) const = default;
    };
    const Trace& trace = graph.extent.run->trace;
    const auto actor = [](JobIndex job, ThreadIndex thread) { return std::pair(job, job == kNone ? thread : kNone); };
    std::vector<Action> actions;
    for (const SliceIndex index : slices) {
        const Slice& slice = trace.slices[index];
        if (slice.kind != SliceKind::Wait || slice.parked || graph.NodeOf(slice.job) == kNone) continue;
        actions.push_back({actor(JobAround(trace, slice), slice.thread), slice.endNs, false, slice.job});
    }
    for (const FrameGraph::Node& node : graph.nodes) {
        const Job& job = trace.jobs[node.job];
        if (job.submitNs == kNoTime) continue;
        actions.push_back({actor(job.scheduledBy, job.submitThread), job.submitNs, true, node.job});
    }
    std::sort(actions.begin(), actions.end());

    std::vector<JobIndex> awaited;
    for (size_t place = 0; place < actions.size(); ++place) {
        const Action& action = actions[place];
        const bool continues = place > 0 && actions[place - 1].by == action.by;
        if (!continues || (!action.schedules && actions[place - 1].schedules)) awaited.clear();
        if (!action.schedules) {
            if (awaited.size() == kMostWaits) awaited.erase(awaited.begin());
            awaited.push_back(action.job);
            continue;
        }
        // A prerequisite that was scheduled after the same waits already has their edges.
        const bool inherits = std::ranges::any_of(trace.prerequisites[action.job], [&](JobIndex each) {
            return !awaited.empty() && trace.jobs[each].submitNs >= trace.jobs[awaited.back()].finishNs;
        });
        if (inherits) continue;
        for (const JobIndex job : awaited) AddEdge(graph, job, action.job, EdgeKind::Wait);
    }
}

// Sorts the edges. Of those that join the same nodes it keeps one, and a critical one if there is any.
void RemoveRepeatedEdges(std::vector<GraphEdge>& edges) {
    std::ranges::sort(
        edges, {}, [](const GraphEdge& edge) { return std::tuple(edge.from, edge.to, !edge.isCritical, edge.kind); });
    const auto joinSameNodes = [](const GraphEdge& a, const GraphEdge& b) { return a.from == b.from && a.to == b.to; };
    edges.erase(std::unique(edges.begin(), edges.end(), joinSameNodes), edges.end());
}

void AddEdges(FrameGraph& graph, std::span<const SliceIndex> slices) {
    const Trace& trace = graph.extent.run->trace;
    for (const FrameGraph::Node& node : graph.nodes) {
        const Job& job = trace.jobs[node.job];
        for (const JobIndex each : trace.prerequisites[node.job]) AddEdge(graph, each, node.job, EdgeKind::Dependency);
        // If a prerequisite has the same maker, the path through it already says so.
        const bool isImplied = std::ranges::any_of(trace.prerequisites[node.job], [&](JobIndex each) {
            return MakerOf(trace.jobs[each]) == MakerOf(job) && graph.NodeOf(each) != kNone;
        });
        if (!isImplied) AddEdge(graph, MakerOf(job), node.job, EdgeKind::Spawn);
    }
    AddWaitEdges(graph, slices);
    RemoveRepeatedEdges(graph.edges);
}

// What follows a parent also follows its children. So this visits a node, its parent, and so on upwards.
template <class Visit>
void ForNodeAndAncestors(const FrameGraph& graph, uint32_t node, Visit visit) {
    constexpr int kMostGenerations = 64;  // keeps a long chain of children from taking quadratic time
    for (int generation = 0; generation < kMostGenerations && node != kNone; ++generation) {
        visit(node);
        node = graph.NodeOf(graph.extent.run->trace.jobs[graph.nodes[node].job].parent);
    }
}

// This is the critical path method: slack is a node's latest possible start minus its earliest.
void FindSlack(FrameGraph& graph) {
    const Trace& trace = graph.extent.run->trace;
    std::vector<FrameGraph::Node>& nodes = graph.nodes;
    const auto spawnDelayNs = [&](const GraphEdge& edge) {
        const Job& spawned = trace.jobs[nodes[edge.to].job];
        const int64_t atNs = spawned.submitNs == kNoTime ? trace.StartNs(spawned) : spawned.submitNs;
        return std::clamp<int64_t>(atNs - trace.StartNs(trace.jobs[nodes[edge.from].job]), 0,
                                   nodes[edge.from].longestNs);
    };
    std::vector<GraphEdge> byTarget = graph.edges;
    std::ranges::stable_sort(byTarget, {}, &GraphEdge::to);

    std::vector<int64_t> earliestStartNs(nodes.size());
    std::vector<int64_t> earliestEndNs(nodes.size());  // with its children
    for (uint32_t node = 0; node < nodes.size(); ++node) {
        for (const GraphEdge& edge : std::ranges::equal_range(byTarget, node, {}, &GraphEdge::to)) {
            const int64_t readyNs = edge.kind == EdgeKind::Spawn ? earliestStartNs[edge.from] + spawnDelayNs(edge)
                                                                 : earliestEndNs[edge.from];
            earliestStartNs[node] = std::max(earliestStartNs[node], readyNs);
        }
        ForNodeAndAncestors(graph, node, [&](uint32_t each) {
            earliestEndNs[each] = std::max(earliestEndNs[each], earliestStartNs[node] + nodes[node].longestNs);
        });
    }

    // A frame ends with its critical path. A long job that it does not wait for must not give the others slack.
    int64_t endNs = graph.extent.frame ? 0 : std::ranges::max(earliestEndNs);
    for (size_t node = 0; node < nodes.size(); ++node) {
        if (nodes[node].isCritical) endNs = std::max(endNs, earliestEndNs[node]);
    }
    std::vector<int64_t> latestEndNs(nodes.size());
    for (size_t node = 0; node < nodes.size(); ++node) {
        nodes[node].outlastsPath = earliestEndNs[node] > endNs;
        latestEndNs[node] = std::max(endNs, earliestEndNs[node]);
    }
    std::vector<int64_t> latestStartNs(nodes.size(), INT64_MAX);
    for (auto node = static_cast<uint32_t>(nodes.size()); node-- > 0;) {
        ForNodeAndAncestors(graph, node, [&](uint32_t each) {
            latestStartNs[node] = std::min(latestStartNs[node], latestEndNs[each] - nodes[node].longestNs);
        });
        // The critical path also counts the code between jobs, which is not in the graph. So it has the last word.
        nodes[node].slackNs =
            nodes[node].isCritical ? 0 : std::max<int64_t>(latestStartNs[node] - earliestStartNs[node], 0);
        for (const GraphEdge& edge : std::ranges::equal_range(byTarget, node, {}, &GraphEdge::to)) {
            if (edge.kind == EdgeKind::Spawn) {
                latestStartNs[edge.from] = std::min(latestStartNs[edge.from], latestStartNs[node] - spawnDelayNs(edge));
            } else {
                latestEndNs[edge.from] = std::min(latestEndNs[edge.from], latestStartNs[node]);
            }
        }
    }
}

// This is the same path that the timeline shows.
void MarkCriticalPath(FrameGraph& graph) {
    uint32_t previous = kNone;
    for (const PathStep& step : FiguresOf(graph.extent).analysis.criticalPath) {
        const uint32_t node = graph.NodeOf(step.job);
        if (node == kNone) continue;
        graph.nodes[node].isCritical = true;
        const auto edge = std::lower_bound(graph.edges.begin(), graph.edges.end(), GraphEdge{previous, node});
        if (edge != graph.edges.end() && edge->from == previous && edge->to == node) edge->isCritical = true;
        previous = node;
    }
}

void MergeEqualNodes(FrameGraph& graph) {
    const Trace& trace = graph.extent.run->trace;
    // An edge that comes in is listed by its source, and one that goes out by its target. Sources are always earlier.
    std::vector<std::vector<uint32_t>> neighbours(graph.nodes.size());
    for (const GraphEdge& edge : graph.edges) {
        neighbours[edge.to].push_back(edge.from);
        neighbours[edge.from].push_back(edge.to + static_cast<uint32_t>(graph.nodes.size()));
    }
    std::map<std::pair<NameIndex, std::vector<uint32_t>>, uint32_t> nodeOfKind;
    std::vector<FrameGraph::Node> merged;
    std::vector<uint32_t> newIndex;
    for (size_t index = 0; index < graph.nodes.size(); ++index) {
        const FrameGraph::Node& node = graph.nodes[index];
        const auto [entry, isNew] = nodeOfKind.try_emplace({trace.jobs[node.job].name, std::move(neighbours[index])},
                                                           static_cast<uint32_t>(merged.size()));
        newIndex.push_back(entry->second);
        if (isNew) {
            merged.push_back(node);
            continue;
        }
        FrameGraph::Node& all = merged[entry->second];
        all = {node.longestNs > all.longestNs ? node.job : all.job,
               all.jobs + 1,
               all.timeNs + node.timeNs,
               std::max(all.longestNs, node.longestNs),
               std::min(all.slackNs, node.slackNs),
               all.chunks + node.chunks,
               all.isCritical || node.isCritical,
               all.outlastsPath || node.outlastsPath};
    }
    graph.nodes = std::move(merged);
    for (auto& [job, node] : graph.nodeOfJob) node = newIndex[node];
    for (GraphEdge& edge : graph.edges) edge = {newIndex[edge.from], newIndex[edge.to], edge.kind, edge.isCritical};
    RemoveRepeatedEdges(graph.edges);
}

// Graphviz gives a meaning to backslashes and to HTML entities in a label.
std::string EscapedForDot(std::string_view text) {
    std::string escaped;
    for (const char character : text) {
        if (character == '"' || character == '\\') escaped += '\\';
        escaped += character;
        if (character == '&') escaped += "amp;";
    }
    return escaped;
}

}  // namespace

FrameGraph::FrameGraph(Extent of) : extent(std::move(of)) {
    const std::vector<SliceIndex> slices = extent.Slices();
    AddNodes(*this, slices);
    if (nodes.empty()) return;
    AddEdges(*this, slices);
    MarkCriticalPath(*this);
    FindSlack(*this);
    MergeEqualNodes(*this);
    std::vector<std::pair<uint32_t, uint32_t>> ends;
    ends.reserve(edges.size());
    for (const Edge& edge : edges) ends.emplace_back(edge.from, edge.to);
    layout = LayOutGraph(nodes.size(), ends);
}

std::string FrameGraph::Node::Parts() const {
    return jobs > 1 ? FormatCount(jobs, "job") : chunks > 0 ? FormatCount(chunks, "chunk") : "";
}

uint32_t FrameGraph::NodeOf(JobIndex job) const {
    const auto found = nodeOfJob.find(job);
    return found == nodeOfJob.end() ? kNone : found->second;
}

std::string FrameGraph::Title() const {
    if (extent.frame) return "frame " + std::to_string(extent.run->frameNumbers[*extent.frame]);
    return FormatDuration(extent.range.DurationNs()) + " of the run";
}

std::string FrameGraph::ToDot() const {
    constexpr std::string_view kCritical = "color=red, penwidth=2";
    constexpr std::string_view kStyles[] = {"style=solid", "style=dashed", "style=dotted"};
    std::string dot = "digraph \"" + Title() + "\" {\n  rankdir=LR;\n  node [shape=box];\n";
    const auto endLine = [&](bool isCritical) {
        (isCritical ? dot.append(", ").append(kCritical) : dot).append("];\n");
    };
    for (size_t index = 0; index < nodes.size(); ++index) {
        const Node& node = nodes[index];
        dot.append("  n").append(std::to_string(index)).append(" [label=\"");
        dot.append(EscapedForDot(extent.run->LabelOf(node.job))).append("\\n").append(FormatDuration(node.timeNs));
        if (!node.Parts().empty()) dot.append(" in ").append(node.Parts());
        dot.append("\\nslack ").append(FormatDuration(node.slackNs)).append("\"");
        endLine(node.isCritical);
    }
    for (const Edge& edge : edges) {
        dot.append("  n").append(std::to_string(edge.from)).append(" -> n").append(std::to_string(edge.to));
        dot.append(" [").append(kStyles[static_cast<size_t>(edge.kind)]);
        endLine(edge.isCritical);
    }
    return dot + "}\n";
}

}  // namespace chika::viewer
