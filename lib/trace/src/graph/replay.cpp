#include <chika/trace/analysis.hpp>
#include <chika/trace/detail/replay.hpp>
#include <chika/trace/frames.hpp>

#include "graph/progress.hpp"

#include <deque>
#include <optional>

namespace chika::trace::detail {
namespace {

using NodeIndex = uint32_t;

// Replaying a loop as a whole gives every item the mean cost. That would hide one long chunk that delays the loop, so
// such a loop is replayed chunk by chunk. A chunk counts as long if it exceeds four times the mean and a quarter of the
// loop's total. It must also reach a minimum length, so that an interrupt does not make a chunk count.
constexpr int64_t kLeastTimesTheMean = 4;
constexpr int64_t kMostChunksOfThatSize = 4;
constexpr int64_t kShortestLongChunkNs = 50'000;

// Returns nothing if that job is no loop, or if its chunks cannot be replayed as equal items of plain work.
std::optional<ReplayNode> WholeLoop(const Trace& trace, const WorkGraph& graph, JobIndex index) {
    const Job& job = trace.jobs[index];
    if (job.kind != JobKind::Loop || job.isFork) return std::nullopt;
    std::map<SliceIndex, int64_t> workOfSlices;
    for (const TaskIndex task : graph.tasksOfJob[index]) {
        const StepIndex first = graph.tasks[task].firstStep;
        int64_t& workNs = workOfSlices[graph.steps[first].slice];
        for (StepIndex each = first; each != kNone; each = graph.steps[each].next) {
            const Step::Then then = graph.steps[each].then;
            if (then != Step::Then::Nothing && then != Step::Then::Lock && then != Step::Then::Unlock)
                return std::nullopt;
            workNs += graph.steps[each].workNs;
        }
    }
    int64_t count = 0;
    int64_t totalNs = 0;
    int64_t longestNs = 0;
    for (const auto& [slice, workNs] : workOfSlices) {
        const int64_t chunks = std::max<int64_t>(trace.slices[slice].count, 1);
        count += chunks;
        totalNs += workNs;
        longestNs = std::max(longestNs, workNs / chunks);
    }
    if (count == 0 || count > UINT32_MAX) return std::nullopt;
    if (longestNs >= kShortestLongChunkNs && longestNs / kLeastTimesTheMean > totalNs / count &&
        longestNs > totalNs / kMostChunksOfThatSize) {
        return std::nullopt;
    }
    return ReplayNode{.kind = ReplayNode::Kind::Job,
                      .target = job.target,
                      .priority = job.priority,
                      .name = job.name,
                      .workNs = totalNs,
                      .count = static_cast<uint32_t>(count),
                      .hasAutoGrain = job.hasAutoGrain};
}

// Runs the graph in any order, and makes a node for each piece of work and a join wherever paths meet.
class NodeMaker final : Progress::Listener {
public:
    NodeMaker(const Trace& trace, const WorkGraph& graph, int64_t leastOutsideNs)
        : m_trace(trace),
          m_graph(graph),
          m_leastOutsideNs(leastOutsideNs),
          m_progress(trace, graph, *this),
          m_tasks(graph.tasks.size()),
          m_submittedAt(trace.jobs.size(), kNone),
          m_endOf(trace.jobs.size(), kNone) {}

    std::vector<ReplayNode> Make() && {
        for (TaskIndex task = 0; task < m_tasks.size(); ++task) {
            if (m_graph.tasks[task].job == kNone) m_runnable.push_back(task);
        }
        m_progress.Start();
        do {
            for (; !m_runnable.empty(); m_runnable.pop_front()) Advance(m_runnable.front());
        } while (m_progress.BreakCycle());
        return std::move(m_nodes);
    }

private:
    struct TaskState {
        NodeIndex position = kNone;  // what its next work comes after
        bool mayExtend = false;      // that work may be added to `position` instead
        bool hasSubmitted = false;   // from `position`
        JobIndex awaited = kNone;
        bool isInWholeLoop = false;  // `position` is that loop, which has its work already
    };

    void OnReady(JobIndex job) override {
        std::vector<NodeIndex> after{m_submittedAt[job]};
        for (const JobIndex prerequisite : m_trace.prerequisites[job]) {
            if (!HeldBack(m_trace, m_graph, prerequisite, job)) continue;
            const bool onlyTask = m_progress.NeedsOnlyTask(job, prerequisite);
            after.push_back(onlyTask ? m_tasks[m_graph.tasksOfJob[prerequisite][0]].position : m_endOf[prerequisite]);
        }
        m_submittedAt[job] = Join(std::move(after));
        TaskState start{.position = m_submittedAt[job]};
        if (std::optional<ReplayNode> loop = WholeLoop(m_trace, m_graph, job)) {
            Append(start, std::move(*loop));
            start.isInWholeLoop = true;
        }
        for (const TaskIndex task : m_graph.tasksOfJob[job]) {
            m_tasks[task] = start;
            m_runnable.push_back(task);
        }
    }

    void OnResume(TaskIndex task) override { m_runnable.push_back(task); }

    void OnEnd(JobIndex job) override {
        std::vector<NodeIndex> after;
        for (const TaskIndex task : m_graph.tasksOfJob[job]) after.push_back(m_tasks[task].position);
        after.erase(std::unique(after.begin(), after.end()), after.end());
        if (after.empty()) after.push_back(m_submittedAt[job]);
        for (const JobIndex child : m_trace.children[job]) after.push_back(m_endOf[child]);
        m_endOf[job] = Join(std::move(after));
    }

    void Advance(TaskIndex task) {
        TaskState& state = m_tasks[task];
        do {
            if (state.awaited != kNone) PassWait(state, state.awaited);
            const StepIndex current = m_progress.CurrentStep(task);
            if (current == kNone) continue;
            const Step& step = m_graph.steps[current];
            if (!state.isInWholeLoop) AddWork(task, step, current == m_graph.tasks[task].firstStep);
            if (step.then == Step::Then::Submit || step.then == Step::Then::Signal) {
                m_submittedAt[step.object] = Join({m_submittedAt[step.object], state.position});
                state.hasSubmitted = true;
            }
            // Progress does not block on a job that has ended, and may then end this task at once.
            if (step.then == Step::Then::Wait) PassWait(state, step.object);
        } while (m_progress.FinishStep(task) == Progress::Next::Step);
    }

    void PassWait(TaskState& state, JobIndex job) {
        if (m_endOf[job] == kNone) {
            state.awaited = state.awaited == kNone && m_graph.takesPart[job] ? job : kNone;
        } else {
            state = {.position = Join({state.position, m_endOf[job]})};
        }
    }

    void AddWork(TaskIndex task, const Step& step, bool isFirst) {
        const Task& about = m_graph.tasks[task];
        ReplayNode node{.name = step.name, .workNs = step.workNs};
        if (about.job != kNone) {
            node.kind = ReplayNode::Kind::Job;
            node.target = m_trace.jobs[about.job].target;
            node.priority = m_trace.jobs[about.job].priority;
        } else if (node.kind = ReplayNode::Kind::Scope; m_trace.threads[about.thread].role == ThreadRole::Main) {
            node.target = JobTarget::MainThread;
            if (step.outsideNs >= m_leastOutsideNs) {
                Append(m_tasks[task],
                       {.kind = ReplayNode::Kind::Outside, .target = node.target, .workNs = step.outsideNs});
            }
        }
        if (node.workNs > 0 || (isFirst && about.job != kNone)) Append(m_tasks[task], std::move(node));
    }

    // In a replay, a submitted job starts only after the node that submits it has ended. The submitter is therefore
    // split into two nodes at that point, but only if enough work follows to matter.
    void Append(TaskState& state, ReplayNode node) {
        constexpr int64_t kLeastSplitNs = 2000;
        if (state.mayExtend && !(state.hasSubmitted && node.workNs >= kLeastSplitNs)) {
            ReplayNode& last = m_nodes[state.position];
            if (last.kind == node.kind && last.name == node.name) {
                last.workNs += node.workNs;
                return;
            }
        }
        if (state.position != kNone) node.after = {state.position};
        m_nodes.push_back(std::move(node));
        state = {.position = static_cast<NodeIndex>(m_nodes.size() - 1), .mayExtend = true};
    }

    NodeIndex Join(std::vector<NodeIndex> after) {
        std::erase(after, kNone);
        if (after.size() <= 1) return after.empty() ? kNone : after[0];
        m_nodes.push_back({.after = std::move(after)});
        return static_cast<NodeIndex>(m_nodes.size() - 1);
    }

    const Trace& m_trace;
    const WorkGraph& m_graph;
    const int64_t m_leastOutsideNs;
    Progress m_progress;
    std::vector<TaskState> m_tasks;
    // For each job, the node that it starts after. Once the job is ready, this also covers its prerequisites.
    std::vector<NodeIndex> m_submittedAt;
    std::vector<NodeIndex> m_endOf;
    std::deque<TaskIndex> m_runnable;
    std::vector<ReplayNode> m_nodes;
};

bool IsJoin(const ReplayNode& node) {
    return node.kind == ReplayNode::Kind::Join;
}

// How many nodes come after each, leaving out joins that lead to no work.
std::vector<uint32_t> CountUsers(const std::vector<ReplayNode>& nodes) {
    std::vector<uint32_t> users(nodes.size());
    for (size_t index = nodes.size(); index-- > 0;) {
        if (IsJoin(nodes[index]) && users[index] == 0) continue;
        for (const NodeIndex before : nodes[index].after) ++users[before];
    }
    return users;
}

// Removes needless joins. A join with one successor passes its edges to that successor, and a join with none is
// dropped.
std::vector<ReplayNode> DissolveJoins(std::vector<ReplayNode> nodes) {
    const std::vector<uint32_t> users = CountUsers(nodes);
    std::vector<NodeIndex> keptAs(nodes.size(), kNone);
    std::vector<ReplayNode> kept;
    for (size_t index = 0; index < nodes.size(); ++index) {
        ReplayNode& node = nodes[index];
        if (IsJoin(node) && users[index] == 0) continue;
        std::vector<NodeIndex> after;
        for (const NodeIndex before : node.after) {
            std::vector<NodeIndex> more =
                keptAs[before] == kNone ? std::move(nodes[before].after) : std::vector{keptAs[before]};
            if (more.size() > after.size()) more.swap(after);
            after.insert(after.end(), more.begin(), more.end());
        }
        node.after = std::move(after);
        if (IsJoin(node) && users[index] == 1) continue;
        std::sort(node.after.begin(), node.after.end());
        node.after.erase(std::unique(node.after.begin(), node.after.end()), node.after.end());
        keptAs[index] = static_cast<NodeIndex>(kept.size());
        kept.push_back(std::move(node));
    }
    return kept;
}

// Short stretches outside jobs are the cost of submitting them, which a replay pays anyway.
int64_t LeastOutsideNs(const Trace& trace, TimeRange range) {
    std::vector<int64_t> framesNs;
    for (const TimeRange frame : Frames(trace)) framesNs.push_back(frame.DurationNs());
    const int64_t unitNs = framesNs.empty() ? range.DurationNs() : PercentilesOf(std::move(framesNs)).p50Ns;
    return std::clamp<int64_t>(unitNs / 100, 5'000, 1'000'000);
}

}  // namespace

std::vector<ReplayNode> BuildReplay(const Trace& trace, TimeRange range) {
    const WorkGraph graph = BuildWorkGraph(trace, range);
    return DissolveJoins(NodeMaker(trace, graph, LeastOutsideNs(trace, range)).Make());
}

}  // namespace chika::trace::detail
