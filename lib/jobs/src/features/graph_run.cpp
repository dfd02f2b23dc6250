// Running a graph: see "Graphs" in PROTOCOL.md. The run is one job. Each of its children runs a node, and then goes on
// with a node that the first has made ready, so that a chain of nodes costs one job.
#include "features/graph_data.hpp"
#include "features/part_scope.hpp"
#include "job/finish.hpp"
#include "system/runtime_holder.hpp"
#include "worker/run_entry.hpp"
#include "worker/submit.hpp"

#include <algorithm>

namespace chika::jobs::detail {
namespace {

// In a pending count, and in a ready node's number: a prerequisite failed or was skipped.
constexpr uint32_t kTainted = 1U << 31;
constexpr uint32_t kNoNode = kTainted - 1;

// Schedules a job for a node that is ready.
void ScheduleNode(Context& context, GraphData& graph, uint32_t ready);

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

// The callable of a job that runs nodes. The job stands for one node at a time: it bears that node's name, takes its
// children, and ends as that node does.
class NodeJob final : public EndHook {
public:
    NodeJob(GraphData& graph, uint32_t ready) : m_graph(&graph), m_ready(ready) {}

    void operator()() {
        Context& context = MemberContextIn(*m_graph->runtime);
        Slot& job = *context.Calls().Top().Job();
        const Traits routing = m_graph->labels[m_ready & ~kTainted].traits;
        // A Low node goes back to its queue, so that any other work comes first.
        const bool mayGoOn = job.GetTraits().Priority() != JobPriority::Low;
        m_hasStarted = true;
        for (;;) {
            CallNode(context, job);
            context.GetThief()
                .Pacer()
                .EndProbe();  // the size of a node is what matters, not of all that follow it here
            // In a trace, no successor may seem to start before this job's slice has ended.
            if (context.GetHooks().IsWatched()) ReportOutcome(job, WaitResult::Completed);
            // The node has children, or has not completed. OnEnd will release its successors.
            if (job.End().Load().HasChildren()) return;

            const uint32_t node = std::exchange(m_ready, kNoNode) & ~kTainted;
            ReleaseSuccessors(*m_graph, node, false, [&](uint32_t ready) {
                const bool goesOn = m_ready == kNoNode && mayGoOn &&
                                    m_graph->labels[ready & ~kTainted].traits.HasRoutingOf(routing) &&
                                    !HasUrgentWork(context) && !context.Store().Shutdown().IsCancelling();
                goesOn ? static_cast<void>(m_ready = ready) : ScheduleNode(context, *m_graph, ready);
            });
            if (m_ready == kNoNode) return;
            // To the user, each node is a job.
            for (const Count count : {Count::Submitted, Count::LocalPops, Count::Completed})
                context.Counts().Add(count);
            job.Rename(m_graph->labels[m_ready & ~kTainted].name);
        }
    }

    void OnEnd(JobThread& thread, WaitResult outcome) noexcept override {
        if (m_ready == kNoNode) return;
        if (!m_hasStarted) {
            m_graph->interrupted = true;  // CancelPending has caught it, and refuses the nodes after it anyway
            return;
        }
        auto& context = static_cast<Context&>(thread);
        const Slot& job = Slot::Around(this);
        const uint32_t node = m_ready & ~kTainted;
        if (context.GetHooks().IsCapturing()) m_graph->ranAs[node] = Pack(context.Store().Slots().HandleOf(job));
        // The run takes the failure now, before any node that runs anyway can fail too.
        if (outcome == WaitResult::Failed) {
            FailJob(context.Store(), context.Store().Slots()[m_graph->run.index],
                    context.Store().GetFailures().Read(Slot::Around(this), job.Generation()));
        }
        ReleaseSuccessors(*m_graph, node, outcome != WaitResult::Completed,
                          [&](uint32_t ready) { ScheduleNode(context, *m_graph, ready); });
    }

private:
    CHIKA_INLINE void CallNode(Context& context, Slot& job) const {
        const uint32_t node = m_ready & ~kTainted;
        if (m_ready != node && m_graph->labels[node].traits.Policy() != JobFailurePolicy::RunAnyway) [[unlikely]] {
            return ReportOutcome(job, WaitResult::Cancelled);
        }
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
};

CHIKA_NOINLINE void ScheduleNode(Context& context, GraphData& graph, uint32_t ready) {
    const uint32_t node = ready & ~kTainted;
    const Traits declared = graph.labels[node].traits;
    const Traits traits({.target = declared.Target(), .priority = declared.Priority(), .detached = true});
    SmallJobFunction function(NodeJob(graph, ready));
    const NewJob job = FillChild(context, graph.run, function, {traits.RunningNodes(), graph.labels[node].name});
    if (job.slot == nullptr) {
        graph.interrupted = true;
        const bool isCancelling = context.Store().Shutdown().IsCancelling();
        return FailJob(context.Store(), context.Store().Slots()[graph.run.index],
                       Failure(isCancelling ? Failure::kCancelled : Failure::kRefused));
    }
    Launch(context, job, Pack(job.handle), [&] {
        if (!context.GetHooks().IsCapturing()) return;
        for (const uint32_t before : graph.predecessors[node]) {
            if (graph.ranAs[before] != 0) Record(EventKind::Dependency, Pack(job.handle), 0, graph.ranAs[before]);
        }
    });
}

class RunStarter {
public:
    explicit RunStarter(GraphData& graph) : m_graph(&graph) {}
    RunStarter(RunStarter&& other) noexcept : m_graph(std::exchange(other.m_graph, nullptr)) {}
    // Captures are destroyed after the last child has ended. Pairs with FailureIfRunning.
    ~RunStarter() {
        if (m_graph != nullptr) m_graph->running.store(false, kRelease);
    }

    void operator()() const {
        GraphData& graph = *m_graph;
        Context& context = MemberContextIn(*graph.runtime);
        graph.run = context.Store().Slots().HandleOf(*context.Calls().Top().Job());
        if (graph.interrupted.exchange(false)) {
            for (uint32_t node = 0; node < graph.pending.size(); ++node) {
                graph.pending[node].store(static_cast<uint32_t>(graph.predecessors[node].size()), kRelaxed);
            }
        }
        if (context.GetHooks().IsCapturing()) std::ranges::fill(graph.ranAs, 0);
        // A thread takes its newest job first, and that should be the node that was added first.
        for (size_t left = graph.sources.size(); left-- > 0;) ScheduleNode(context, graph, graph.sources[left]);
    }

private:
    GraphData* m_graph;
};

}  // namespace

JobHandle RunGraph(GraphData& graph, JobSystem& jobs, Prerequisites prerequisites, JobName name, JobOptions options) {
    const ScopedContext context(jobs);
    graph.running.store(true, kRelaxed);
    graph.runtime = context ? &context->GetRuntime() : nullptr;
    return jobs.ScheduleAfter(prerequisites, name, RunStarter(graph), options);
}

}  // namespace chika::jobs::detail
