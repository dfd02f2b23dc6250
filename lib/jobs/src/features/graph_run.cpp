// Running a graph: see "Graphs" in PROTOCOL.md. The run is one job. Each of its children runs a node, and then goes on
// with a node that the first has made ready, so that a chain of nodes costs one job.
#include <chika/jobs/parallel_reduce.hpp>

#include "features/graph_costs.hpp"
#include "job/finish.hpp"
#include "system/runtime_holder.hpp"
#include "worker/learning.hpp"
#include "worker/long_jobs.hpp"
#include "worker/run_entry.hpp"
#include "worker/submit.hpp"

#include <algorithm>
#include <ranges>

namespace chika::jobs::detail {
namespace {

// In a pending count, and in a ready node's number: a prerequisite failed or was skipped.
constexpr uint32_t kTainted = 1U << 31;
constexpr uint32_t kNoNode = kTainted - 1;

// Schedules a job for a node that is ready.
void ScheduleNode(Context& context, GraphData& graph, uint32_t ready, PushBatcher& pushes);

void ScheduleNode(Context& context, GraphData& graph, uint32_t ready) {
    PushBatcher pushes(context, 1);
    ScheduleNode(context, graph, ready, pushes);
}

// Of the nodes that have no prerequisite, these all start in one job, which the first of them is given.
bool StartsWithOthers(const GraphData& graph, uint32_t node) {
    return graph.costs[node].isTiny && graph.labels[node].traits.HasRoutingOf(Traits(JobOptions()));
}

void RecordPrerequisites(const GraphData& graph, uint32_t node, uint64_t id) {
    for (const uint32_t before : graph.predecessors[node]) {
        if (graph.ranAs[before] != 0) Record(EventKind::Dependency, id, 0, graph.ranAs[before]);
    }
}

// Counts a node off at each of its successors, and calls `onReady` for those that it was the last prerequisite of.
template <class OnReady>
CHIKA_INLINE void ReleaseSuccessors(GraphData& graph, uint32_t node, bool isTainted, OnReady onReady) {
    for (const uint32_t next : graph.successors[node]) {
        Atomic<uint32_t>& pending = graph.pending[next];
        if (isTainted) pending.fetch_or(kTainted, kRelaxed);
        // The last prerequisite has nobody to race with. The subtraction pairs with both reads.
        uint32_t before = pending.load(kAcquire);
        if ((before & ~kTainted) != 1) before = pending.fetch_sub(1, kAcqRel);
        if ((before & ~kTainted) != 1) continue;
        pending.store(static_cast<uint32_t>(graph.predecessors[next].size()), kRelaxed);
        onReady(next | (before & kTainted));
    }
}

// Ready nodes that one job keeps for itself, because they are too small to be worth another thread's while.
class KeptNodes final : PrivateWork {
public:
    KeptNodes(Context& context, GraphData& graph) : m_context(context), m_graph(graph) { context.Calls().Hold(*this); }
    KeptNodes(const KeptNodes&) = delete;
    KeptNodes& operator=(const KeptNodes&) = delete;
    ~KeptNodes() {
        Publish();
        m_context.Calls().StopHolding(*this);
    }

    bool TryAdd(uint32_t ready) {
        if (m_count == m_nodes.size()) return false;
        m_nodes[m_count++] = ready;
        return true;
    }
    // Returns kNoNode if there is none.
    uint32_t Take() { return m_count == 0 ? kNoNode : m_nodes[--m_count]; }

    void Publish() noexcept override {
        while (m_count != 0) ScheduleNode(m_context, m_graph, Take());
    }

private:
    Context& m_context;
    GraphData& m_graph;
    uint32_t m_count = 0;
    // With more than this many ready at once, there is enough work for a second thread.
    std::array<uint32_t, 64> m_nodes;  // NOLINT(cppcoreguidelines-pro-type-member-init): only m_count are read
};

// The callable of a job that runs nodes. The job stands for one node at a time: it bears that node's name, takes its
// children, and ends as that node does.
class NodeJob final : public EndHook {
public:
    NodeJob(GraphData& graph, uint32_t ready) : m_graph(&graph), m_ready(ready) {}

    void operator()() {
        Context& context = MemberContextIn(*m_graph->runtime);
        Slot& job = *context.Calls().Top().Job();
        m_hasStarted = true;
        KeptNodes kept(context, *m_graph);
        if (m_ready == m_graph->firstTinySource) KeepOtherSources(context, kept);
        for (;;) {
            const uint32_t node = m_ready & ~kTainted;
            const bool isTimed = context.Store().Costs().IsOn() && IsTimedInThisRun(*m_graph, node);
            isTimed ? CallTimedNode(context, job) : CallNode(context, job);
            // The size of a node is what matters, and not that of all the nodes that follow it here.
            context.GetThief().Pacer().EndProbe();
            // In a trace, no successor may seem to start before this node's slice has ended.
            const bool isRecorded = context.GetHooks().IsCapturing();
            if (isRecorded) RecordEndOfSlice(context, job, node);
            if (context.GetHooks().IsAlwaysWatched()) ReportOutcome(job, WaitResult::Completed);
            // The node has children, or has not completed. OnEnd will release its successors.
            if (job.End().Load().HasChildren()) return;

            m_startedAt = 0;
            m_ready = ReleaseAndChoose(context, node, job.GetTraits(), kept);
            if (m_ready == kNoNode) return;
            // To the user, each node is a job.
            for (const Count count : {Count::Submitted, Count::LocalPops, Count::Completed})
                context.Counts().Add(count);
            job.Rename(m_graph->labels[m_ready & ~kTainted].name);
            if (isRecorded) RecordNextNode(context, job);
        }
    }

    void OnEnd(JobThread& thread, WaitResult outcome) noexcept override {
        if (m_ready == kNoNode) return;
        if (!m_hasStarted) {
            m_graph->wasInterrupted = true;  // CancelPending has caught it, and refuses the nodes after it anyway
            return;
        }
        auto& context = static_cast<Context&>(thread);
        const Slot& job = Slot::Around(this);
        const uint32_t node = m_ready & ~kTainted;
        if (m_startedAt != 0)
            NoteNodeTime(*m_graph, node, std::max(Ticks(), m_startedAt) - m_startedAt, context.Store().Costs());
        // The run takes the failure now, before any node that runs anyway can fail too.
        if (outcome == WaitResult::Failed) {
            FailJob(context.Store(), context.Store().Slots()[m_graph->run.index],
                    context.Store().GetFailures().Read(Slot::Around(this), job.Generation()));
        }
        PushBatcher pushes(context, m_graph->successors[node].size());
        ReleaseSuccessors(*m_graph, node, outcome != WaitResult::Completed,
                          [&](uint32_t ready) { ScheduleNode(context, *m_graph, ready, pushes); });
    }

private:
    [[nodiscard]] bool IsSkipped() const {
        return (m_ready & kTainted) != 0 &&
               m_graph->labels[m_ready & ~kTainted].traits.Policy() != JobFailurePolicy::RunAnyway;
    }

    CHIKA_NOINLINE void KeepOtherSources(Context& context, KeptNodes& kept) const {
        for (const uint32_t node : std::span(m_graph->order.begin(), m_graph->sourceCount) | std::views::reverse) {
            if (node != m_ready && StartsWithOthers(*m_graph, node) && !kept.TryAdd(node))
                ScheduleNode(context, *m_graph, node);
        }
    }

    // Releases the node's successors. Returns the one that this job goes on with, if any, and schedules the others.
    CHIKA_INLINE uint32_t ReleaseAndChoose(Context& context, uint32_t node, Traits own, KeptNodes& kept) const {
        GraphData& graph = *m_graph;
        // A Low node goes back to its queue, so that any other work comes first.
        const bool mayGoOn =
            own.Urgency() != JobPriority::Low && !HasUrgentWork(context) && !context.Store().Shutdown().IsCancelling();
        uint32_t best = kNoNode;
        PushBatcher pushes(context, graph.successors[node].size());
        ReleaseSuccessors(graph, node, false, [&](uint32_t ready) {
            const bool canGoOn =
                mayGoOn && graph.labels[ready & ~kTainted].traits.HasRoutingOf(graph.labels[node].traits);
            if (canGoOn && graph.costs[ready & ~kTainted].isTiny && kept.TryAdd(ready)) return;
            if (canGoOn &&
                (best == kNoNode || GoesBefore(graph.costs[ready & ~kTainted], graph.costs[best & ~kTainted])))
                std::swap(ready, best);
            if (ready != kNoNode) ScheduleNode(context, graph, ready, pushes);
        });
        // A larger node must not hold up the tiny ones, nor they it.
        if (const uint32_t tiny = mayGoOn ? kept.Take() : kNoNode; tiny != kNoNode) {
            if (best != kNoNode) ScheduleNode(context, graph, best, pushes);
            return tiny;
        }
        if (best == kNoNode || !MustQueue(context, graph.costs[best & ~kTainted])) return best;
        ScheduleNode(context, graph, best, pushes);
        return kNoNode;
    }

    // A node that is too short to rank goes first, as it would from a deque.
    static bool GoesBefore(const NodeCost& node, const NodeCost& other) {
        return other.isRanked && (!node.isRanked || node.path > other.path);
    }

    // Whether a node with a longer path is waiting, or this one must be judged as a long job.
    CHIKA_INLINE static bool MustQueue(const Context& context, const NodeCost& cost) {
        return (cost.isRanked && context.GetRuntime().Queues().HasRankAbove(RankFor(cost.path, Ticks()))) ||
               (cost.mayBeLong && MustStayResponsive(context));
    }

    CHIKA_NOINLINE void CallTimedNode(Context& context, Slot& job) {
        const uint64_t parkedBefore = context.Calls().ParkedTicks();
        const uint64_t start = Ticks();
        CallNode(context, job);
        const uint64_t ticks = std::max(Ticks(), start) - start;
        if (IsSkipped()) return;
        const NameCosts& names = context.Store().Costs();
        const uint32_t node = m_ready & ~kTainted;
        const bool hasChildren = job.End().Load().HasChildren();
        // The name is told too, for the sake of long jobs. But a node's loop has the same name, and tells it by itself.
        const bool tellsName =
            names.IsLong(static_cast<float>(ticks)) || (m_graph->costs[node].mayBeLong && !hasChildren);
        if (tellsName)
            LearnFromRun(context, job, ticks, ticks - std::min(ticks, context.Calls().ParkedTicks() - parkedBefore));
        if (hasChildren) {
            m_startedAt = start;
        } else {
            NoteNodeTime(*m_graph, node, ticks, names);
        }
    }

    CHIKA_NOINLINE void RecordEndOfSlice(Context& context, Slot& job, uint32_t node) const {
        const uint64_t id = m_graph->ranAs[node] = context.GetHooks().IdOf(job);
        RecordAt<EventKind::Complete>(Ticks(), id, 0);
        if (id == Pack(context.Store().Slots().HandleOf(job))) job.SetReadyAt(Hooks::kRecordsItself);
    }

    // To the user each node is a job, so one that this job goes on with is recorded as a new one.
    CHIKA_NOINLINE void RecordNextNode(Context& context, Slot& job) const {
        const uint64_t id = profiler::detail::NewVirtualJob();
        const uint64_t now = Ticks();
        const uint64_t value = context.GetHooks().SubmitValueOf(job.GetTraits()) & ~uint64_t{0xff};
        job.SetReadyAt(id);
        RecordAt<EventKind::SubmitReady>(now, id, job.Name(),
                                         value | static_cast<uint64_t>(profiler::detail::QueueKind::Direct));
        RecordAt<EventKind::Parent>(now, id, 0, Pack(m_graph->run));
        RecordPrerequisites(*m_graph, m_ready & ~kTainted, id);
        RecordAt<EventKind::Start>(now, id, job.Name());
    }

    CHIKA_NOINLINE void RecordDeclarations(uint32_t node) const {
        for (const Declaration& each : std::ranges::equal_range(m_graph->declarations, node, {}, &Declaration::node)) {
            Record(each.writes ? EventKind::Write : EventKind::Read, 0, each.data);
        }
    }

    CHIKA_INLINE void CallNode(Context& context, Slot& job) const {
        const uint32_t node = m_ready & ~kTainted;
        if (IsSkipped()) [[unlikely]] {
            return ReportOutcome(job, WaitResult::Cancelled);
        }
        if (context.GetHooks().IsCapturing()) RecordDeclarations(node);
        const Activation& top = context.Calls().Top();
        Guarded([&] { m_graph->functions[node](); },
                [&] {
                    AbortIfActivationsSkipped(context, top);
                    FailJob(context.Store(), job, Failure(std::current_exception()));
                });
    }

    GraphData* m_graph;
    uint32_t m_ready;  // the node that the job stands for, or kNoNode once its successors have been released
    bool m_hasStarted = false;
    uint64_t m_startedAt = 0;  // of a timed node that ends with its children
};

CHIKA_NOINLINE void ScheduleNode(Context& context, GraphData& graph, uint32_t ready, PushBatcher& pushes) {
    const uint32_t node = ready & ~kTainted;
    const Traits traits = graph.labels[node].traits.RoutingAs(JobKind::Plain).AsDetached();
    SmallJobFunction function(NodeJob(graph, ready));
    const NodeCost cost = graph.costs[node];
    const NewJob job =
        FillChild(context, graph.run, function,
                  {(cost.mayBeLong ? traits.AsMeasured() : traits).RunningNodes(), graph.labels[node].name});
    if (job.slot == nullptr) {
        graph.wasInterrupted = true;
        const bool isCancelling = context.Store().Shutdown().IsCancelling();
        return FailJob(context.Store(), context.Store().Slots()[graph.run.index],
                       Failure(isCancelling ? Failure::kCancelled : Failure::kRefused));
    }
    const Traits settled = job.GetTraits();
    MakeReady(context, job, settled, 0, [&] {
        if (context.GetHooks().IsCapturing()) RecordPrerequisites(graph, node, Pack(job.handle));
    });
    cost.isRanked ? PushShared(context, Pack(job.handle), settled, cost.path) : pushes.Add(Pack(job.handle), settled);
}

class RunStarter {
public:
    explicit RunStarter(GraphData& graph) : m_graph(&graph) {}
    RunStarter(RunStarter&& other) noexcept : m_graph(std::exchange(other.m_graph, nullptr)) {}
    // Captures are destroyed after the last child has ended. Pairs with FailureIfRunning.
    ~RunStarter() {
        if (m_graph != nullptr) m_graph->isRunning.store(false, kRelease);
    }

    void operator()() const {
        GraphData& graph = *m_graph;
        Context& context = MemberContextIn(*graph.runtime);
        graph.run = context.Store().Slots().HandleOf(*context.Calls().Top().Job());
        if (graph.wasInterrupted.exchange(false)) {
            for (uint32_t node = 0; node < graph.pending.size(); ++node) {
                graph.pending[node].store(static_cast<uint32_t>(graph.predecessors[node].size()), kRelaxed);
            }
        }
        if (context.GetHooks().IsCapturing()) std::ranges::fill(graph.ranAs, 0);
        PlanRun(graph, context.Store().Costs());
        const std::span sources(graph.order.begin(), graph.sourceCount);
        const auto tiny = std::ranges::find_if(sources, [&](uint32_t node) { return StartsWithOthers(graph, node); });
        graph.firstTinySource = tiny != sources.end() ? *tiny : kNoNode;
        // A thread takes its newest job first, and that should be the node that was added first.
        PushBatcher pushes(context, sources.size());
        for (const uint32_t node : sources | std::views::reverse) {
            if (node == graph.firstTinySource || !StartsWithOthers(graph, node))
                ScheduleNode(context, graph, node, pushes);
        }
    }

private:
    GraphData* m_graph;
};

}  // namespace

// The loop is the node's child, so no stack waits for it.
void StartLoop(GraphData& graph, size_t index) {
    Context& context = MemberContextIn(*graph.runtime);
    LoopNode& loop = graph.loops[index];
    const ItemCount count = loop.count();
    if (count.IsTooLarge()) {
        JobResult<> result;
        FailForCount(&result);
        return FailCurrentWork(context, result.GetFailure());
    }
    if (count.Clamped() == 0) return;
    if (count.Clamped() <= std::max(loop.grain, 1U)) return Access::RunChunk(loop.body, {0, count.Clamped(), 0});
    const Slot& node = *context.Calls().Top().Job();
    SmallJobFunction function(ChunkCallableTag{},
                              [&loop](ParallelForRange chunk) { Access::RunChunk(loop.body, chunk); });
    const Label label{node.GetTraits().RoutingAs(JobKind::Loop).AsDetached().AsContinuation(), node.Name()};
    if (!SubmitLoop(System::StandInFor(context), {}, function, label, count.Clamped(), loop.grain).IsValid()) {
        FailCurrentWork(context,
                        Failure(context.Store().Shutdown().IsCancelling() ? Failure::kCancelled : Failure::kRefused));
    }
}

JobHandle RunGraph(GraphData& graph, JobSystem& jobs, Prerequisites prerequisites, JobName name, JobOptions options) {
    const ScopedContext context(jobs);
    graph.isRunning.store(true, kRelaxed);
    graph.runtime = context ? &context->GetRuntime() : nullptr;
    return jobs.ScheduleAfter(prerequisites, name, RunStarter(graph), options);
}

}  // namespace chika::jobs::detail
