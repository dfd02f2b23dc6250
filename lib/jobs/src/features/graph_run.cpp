// Running a graph. The run is one job, and each of its children runs a node and goes on with one that it makes ready.
// While it is watched a child runs only its own node, so that every node and dependency is seen.
#include "features/graph_data.hpp"

#include "features/part_scope.hpp"
#include "system/runtime_holder.hpp"
#include "worker/run_entry.hpp"
#include "worker/submit.hpp"

#include <algorithm>
#include <optional>

namespace chika::jobs::detail {
namespace {

// In a pending count, and in a ready node's number: a prerequisite failed or was skipped.
constexpr uint32_t kTainted = 1U << 31;
constexpr uint32_t kNoNode = kTainted - 1;

// False if it was refused.
bool ScheduleNodeJob(Context& context, GraphData& graph, uint32_t ready);

void NoteDependencies(const GraphData& graph, uint32_t node, Entry job) {
    for (const uint32_t before : graph.predecessors[node]) {
        if (graph.ranAs[before] != 0) Record(EventKind::Dependency, job, 0, graph.ranAs[before]);
    }
}

// The nodes that one job runs.
class NodeRunner {
public:
    // `routing` has the target and priority that a node must have to run in this job. With none, no node does.
    NodeRunner(Context& context, GraphData& graph, std::optional<Traits> routing)
        : m_context(context),
          m_graph(graph),
          m_routing(routing),
          // A Low node goes back to its queue, so that any other work comes first.
          m_mayGoOn(!context.GetHooks().IsAlwaysWatched() &&
                    context.Calls().Top().GetTraits().Priority() != JobPriority::Low) {}

    // For the node that the job itself stands for, and ends as. True if those after it are tainted.
    bool CallAsJob(uint32_t ready) {
        Slot& job = *m_context.Calls().Top().Job();
        const PartScope scope(m_context, &job, m_context.Calls().Top().GetTraits(), m_failure);
        const WaitResult outcome = Call(ready);
        if (outcome == WaitResult::Failed) FailJob(m_context.GetRuntime(), job, FailRun(m_failure.Take()));
        if (outcome == WaitResult::Cancelled) ReportOutcome(job, outcome);
        return outcome != WaitResult::Completed;
    }

    CHIKA_INLINE void ReleaseSuccessors(uint32_t node, bool tainted) {
        for (const uint32_t next : m_graph.successors[node]) {
            Atomic<uint32_t>& pending = m_graph.pending[next];
            if (tainted) pending.fetch_or(kTainted, kRelaxed);
            // The last prerequisite has nobody to race with. The subtraction pairs with both reads.
            uint32_t before = pending.load(kAcquire);
            if ((before & ~kTainted) != 1) before = pending.fetch_sub(1, kAcqRel);
            if ((before & ~kTainted) != 1) continue;
            pending.store(static_cast<uint32_t>(m_graph.predecessors[next].size()), kRelaxed);
            Dispatch(next | (before & kTainted));
        }
    }

    CHIKA_INLINE void Dispatch(uint32_t ready) {
        if (m_next == kNoNode && SharesRouting(ready) && MayGoOn()) {
            m_next = ready;
        } else {
            HandOn(ready);
        }
    }

    CHIKA_NOINLINE void HandOn(uint32_t ready) {
        if (ScheduleNodeJob(m_context, m_graph, ready)) return;
        const uint32_t node = ready & ~kTainted;
        if (!IsCancelling() && (m_graph.labels[node].traits.Target() == JobTarget::AnyWorker || SharesRouting(ready))) {
            m_graph.nextRefused[node] = std::exchange(m_refused, ready);
            return;
        }
        m_graph.interrupted = true;
        FailRun(Failure(IsCancelling() ? Failure::kCancelled : Failure::kRefused));
    }

    // Runs what was kept for this job. Each of those nodes counts as a job.
    void Finish() {
        if (m_next == kNoNode && m_refused == kNoNode) return;
        const PartScope scope(m_context, m_context.Calls().Top().Job(), m_context.Calls().Top().GetTraits(), m_failure);
        ThreadCounts& counts = m_context.Counts();
        uint64_t ended[3] = {};
        while (m_next != kNoNode || m_refused != kNoNode) {
            const bool wasRefused = m_next == kNoNode;
            if (wasRefused) m_next = std::exchange(m_refused, m_graph.nextRefused[m_refused & ~kTainted]);
            const uint32_t ready = std::exchange(m_next, kNoNode);
            const WaitResult outcome =
                wasRefused && m_context.GetHooks().IsCapturing() ? CallRecorded(ready) : Call(ready);
            if (outcome == WaitResult::Failed) FailRun(m_failure.Take());
            ++ended[OutcomeBits(outcome)];
            counts.Add(Count::Nodes);
            ReleaseSuccessors(ready & ~kTainted, outcome != WaitResult::Completed);
        }
        const auto [completed, failed, cancelled] = ended;
        counts.Add(Count::Submitted, completed + cancelled + failed);
        counts.Add(Count::LocalPops, completed + failed);
        counts.Add(Count::Completed, completed);
        if (cancelled + failed == 0) return;
        counts.Add(Count::Skipped, cancelled);
        counts.Add(Count::Cancelled, cancelled);
        counts.Add(Count::Failed, failed);
    }

private:
    CHIKA_INLINE WaitResult Call(uint32_t ready) {
        const uint32_t node = ready & ~kTainted;
        if (ready != node && m_graph.labels[node].traits.Policy() != JobFailurePolicy::RunAnyway) {
            return WaitResult::Cancelled;
        }
        RunKeepingFailure(m_context, m_failure, [&] { m_graph.functions[node](); });
        return m_failure.IsSet() ? WaitResult::Failed : WaitResult::Completed;
    }

    // As the job that it would have been, under an id that no job has.
    CHIKA_NOINLINE WaitResult CallRecorded(uint32_t ready) {
        static std::atomic<uint32_t> count{0};
        const uint32_t node = ready & ~kTainted;
        const Label label = m_graph.labels[node];
        const Entry job = m_graph.ranAs[node] = Pack({kRangeBit, count.fetch_add(1, std::memory_order_relaxed)});
        Record(EventKind::SubmitReady, job, label.name,
               m_context.GetHooks().SubmitValueOf(label.traits.InheritingFrom(m_context.Calls().Top().GetTraits())));
        Record(EventKind::Parent, job, 0, Pack(m_graph.run));
        NoteDependencies(m_graph, node, job);
        Record(EventKind::Start, job, label.name);
        const WaitResult outcome = Call(ready);
        Record(EventKind::Complete, job, label.name);
        if (outcome != WaitResult::Completed)
            Record(outcome == WaitResult::Failed ? EventKind::Fail : EventKind::Cancel, job, label.name);
        return outcome;
    }

    // At once, so that it is the run's failure whatever the nodes after it do.
    CHIKA_NOINLINE Failure FailRun(Failure failure) {
        FailJob(m_context.GetRuntime(), m_context.GetRuntime().Slots()[m_graph.run.index], failure);
        return failure;
    }

    [[nodiscard]] bool IsCancelling() const { return m_context.GetRuntime().Shutdown().IsCancelling(); }
    [[nodiscard]] CHIKA_INLINE bool MayGoOn() const {
        return m_mayGoOn && !HasUrgentWork(m_context) && !m_context.GetHooks().IsCapturing() && !IsCancelling();
    }
    [[nodiscard]] bool SharesRouting(uint32_t ready) const {
        return m_routing && m_graph.labels[ready & ~kTainted].traits.HasRoutingOf(*m_routing);
    }

    Context& m_context;
    GraphData& m_graph;
    std::optional<Traits> m_routing;
    bool m_mayGoOn;
    uint32_t m_next = kNoNode;
    uint32_t m_refused = kNoNode;  // the first that is ready while the pool is full
    FirstFailure m_failure;
};

class NodeJob final : Epilogue {
public:
    NodeJob(GraphData& graph, uint32_t ready) : m_graph(&graph), m_ready(ready) {}
    NodeJob(NodeJob&& other) noexcept : m_graph(std::exchange(other.m_graph, nullptr)), m_ready(other.m_ready) {}

    ~NodeJob() {
        if (m_graph != nullptr) m_graph->interrupted = true;
    }

    void operator()() {
        GraphData& graph = *m_graph;
        const ScopedContext context(*graph.jobs);
        const uint32_t node = m_ready & ~kTainted;
        NodeRunner runner(*context, graph, graph.labels[node].traits);
        const bool tainted = runner.CallAsJob(m_ready);
        context->GetThief().Pacer().EndProbe();  // the size of a node is what matters, not of all that follow it here
        if (context->GetHooks().IsCapturing() && context->Calls().Top().GetTraits().Weight() != 0) {
            context->GetHooks().SetEpilogue(*this);
            graph.ranAs[node] = Pack(graph.jobs->CurrentJob());
            m_ready = node | (tainted ? kTainted : 0);
        } else {
            m_graph = nullptr;
            runner.ReleaseSuccessors(node, tainted);
            runner.Finish();
        }
    }

private:
    // During a capture, so that no successor appears to start before this node's slice has ended.
    void Run() noexcept override {
        GraphData& graph = *std::exchange(m_graph, nullptr);
        const ScopedContext context(*graph.jobs);
        NodeRunner runner(*context, graph, std::nullopt);
        runner.ReleaseSuccessors(m_ready & ~kTainted, (m_ready & kTainted) != 0);
        runner.Finish();
    }

    GraphData* m_graph;  // null when there is nothing left to do
    uint32_t m_ready;
};

bool ScheduleNodeJob(Context& context, GraphData& graph, uint32_t ready) {
    const uint32_t node = ready & ~kTainted;
    const Traits declared = graph.labels[node].traits;
    const Traits traits({.target = declared.Target(), .priority = declared.Priority(), .detached = true});
    SmallJobFunction function(NodeJob(graph, ready));
    const NewJob job = FillChild(context, graph.run, function, {traits, graph.labels[node].name});
    if (job.slot == nullptr) return false;
    Launch(context, job, Pack(job.handle), [&] {
        if (context.GetHooks().IsCapturing()) NoteDependencies(graph, node, Pack(job.handle));
    });
    return true;
}

class RunStarter {
public:
    RunStarter(GraphData& graph, JobTarget target) : m_graph(&graph), m_target(target) {}
    RunStarter(RunStarter&& other) noexcept
        : m_graph(std::exchange(other.m_graph, nullptr)), m_target(other.m_target) {}
    // Captures are destroyed after the last child has ended. Pairs with FailureIfRunning.
    ~RunStarter() {
        if (m_graph != nullptr) m_graph->running.store(false, kRelease);
    }

    void operator()() const {
        GraphData& graph = *m_graph;
        const ScopedContext context(*graph.jobs);
        graph.run = graph.jobs->CurrentJob();
        if (graph.interrupted.exchange(false)) {
            for (uint32_t node = 0; node < graph.pending.size(); ++node) {
                graph.pending[node].store(static_cast<uint32_t>(graph.predecessors[node].size()), kRelaxed);
            }
        }
        if (context->GetHooks().IsCapturing()) std::ranges::fill(graph.ranAs, 0);
        NodeRunner runner(*context, graph, Traits({.target = m_target}));
        for (const uint32_t node : graph.sources) runner.Dispatch(node);
        runner.Finish();
    }

private:
    GraphData* m_graph;
    JobTarget m_target;
};

}  // namespace

JobHandle RunGraph(GraphData& graph, JobSystem& jobs, Prerequisites prerequisites, JobName name, JobOptions options) {
    graph.running.store(true, kRelaxed);
    graph.jobs = &jobs;
    return jobs.ScheduleAfter(prerequisites, name, RunStarter(graph, options.target), options);
}

}  // namespace chika::jobs::detail
