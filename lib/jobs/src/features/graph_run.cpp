// Running a graph. The run is one job, and its children, the carriers, each run a node and go on with one that it
// makes ready. During a capture a carrier runs only its own node, so that the trace shows every node and dependency.
#include "features/graph_data.hpp"

#include "core/finish.hpp"
#include "core/runtime_holder.hpp"
#include "core/submit.hpp"

#include <exception>
#include <optional>

namespace chika::jobs::detail {
namespace {

// In a pending count, and in a ready node's number: a prerequisite failed or was skipped.
constexpr uint32_t kTainted = 1U << 31;
constexpr uint32_t kNoNode = kTainted - 1;

// False if it was refused.
bool ScheduleNodeJob(Context& context, GraphData& graph, uint32_t ready);

// The nodes that one job runs.
class NodeRunner {
public:
    // `routing` has the target and priority that a node must have to run in this job. With none, no node does.
    NodeRunner(Context& context, GraphData& graph, std::optional<Traits> routing)
        : m_context(context), m_graph(graph), m_routing(routing) {}

    // True if those after it are tainted.
    bool Call(uint32_t ready) {
        const uint32_t node = ready & ~kTainted;
        if (ready != node && m_graph.labels[node].traits.Policy() != JobFailurePolicy::RunAnyway) return true;
        try {
            m_graph.functions[node]();
            return false;
        } catch (...) {
            Fail(std::current_exception());
            return true;
        }
    }

    void ReleaseSuccessors(uint32_t node, bool tainted) {
        for (const uint32_t next : m_graph.successors[node]) {
            Atomic<uint32_t>& pending = m_graph.pending[next];
            if (tainted) pending.fetch_or(kTainted, kRelaxed);
            // The last prerequisite has nobody to race with.
            uint32_t before = pending.load(kAcquire);
            if ((before & ~kTainted) != 1) before = pending.fetch_sub(1, kAcqRel);
            if ((before & ~kTainted) != 1) continue;
            pending.store(static_cast<uint32_t>(m_graph.predecessors[next].size()), kRelaxed);
            Dispatch(next | (before & kTainted));
        }
    }

    void Dispatch(uint32_t ready) {
        if (m_next == kNoNode && SharesRouting(ready) && MayGoOn()) {
            m_next = ready;
            return;
        }
        if (ScheduleNodeJob(m_context, m_graph, ready)) return;
        const Traits traits = m_graph.labels[ready & ~kTainted].traits;
        if (IsCancelling()) {
            Interrupt(std::make_exception_ptr(JobCancelledError()));
        } else if (traits.Target() == JobTarget::AnyWorker || SharesRouting(ready)) {
            m_refused.push_back(ready);
        } else {
            Interrupt(std::make_exception_ptr(JobRefusedError()));
        }
    }

    // Runs what was kept for this job, and gives the first exception.
    std::exception_ptr Finish() {
        uint64_t ran = 0;
        for (; m_next != kNoNode || !m_refused.empty(); ++ran) {
            if (m_next == kNoNode) {
                m_next = m_refused.back();
                m_refused.pop_back();
            }
            const uint32_t ready = std::exchange(m_next, kNoNode);
            ReleaseSuccessors(ready & ~kTainted, Call(ready));
        }
        for (const Count count : {Count::Submitted, Count::LocalPops, Count::Completed})
            m_context.counts.Add(count, ran);
        return m_error;
    }

private:
    [[nodiscard]] bool IsCancelling() const { return m_context.runtime.phase.load(kRelaxed) == Phase::Cancelling; }
    [[nodiscard]] bool MayGoOn() const {
        return !HasUrgentWork(m_context) && !m_context.IsCapturing() && !IsCancelling();
    }
    [[nodiscard]] bool SharesRouting(uint32_t ready) const {
        return m_routing && m_graph.labels[ready & ~kTainted].traits.HasRoutingOf(*m_routing);
    }

    void Fail(const std::exception_ptr& error) {
        if (!m_error) m_error = error;
    }
    void Interrupt(const std::exception_ptr& error) {
        m_graph.interrupted = true;
        Fail(error);
    }

    Context& m_context;
    GraphData& m_graph;
    std::optional<Traits> m_routing;
    uint32_t m_next = kNoNode;
    std::vector<uint32_t> m_refused;  // ready, but the pool is full
    std::exception_ptr m_error;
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
        const ScopedContext context(Access::HolderOf(*graph.jobs));
        const uint32_t node = m_ready & ~kTainted;
        NodeRunner runner(*context, graph, graph.labels[node].traits);
        const bool tainted = runner.Call(m_ready);
        context->pacer.EndProbe();  // the size of a node is what matters, not of all that follow it here
        if (context->IsCapturing() && context->frame->traits.Weight() != 0) {
            context->epilogue = this;
            graph.ranAs[node] = Pack(graph.jobs->CurrentJob());
            m_ready = node | (tainted ? kTainted : 0);
        } else {
            m_graph = nullptr;
            runner.ReleaseSuccessors(node, tainted);
        }
        if (const std::exception_ptr error = runner.Finish()) std::rethrow_exception(error);
    }

private:
    // During a capture, so that no successor appears to start before this node's slice has ended.
    void Run() noexcept override {
        GraphData& graph = *std::exchange(m_graph, nullptr);
        const ScopedContext context(Access::HolderOf(*graph.jobs));
        NodeRunner runner(*context, graph, std::nullopt);
        runner.ReleaseSuccessors(m_ready & ~kTainted, (m_ready & kTainted) != 0);
        if (const std::exception_ptr error = runner.Finish()) {
            Slot& run = context->runtime.slots[graph.run.index];
            context->runtime.failures.Offer(run, error);
            run.family.Report(Outcome::Failed);
        }
    }

    GraphData* m_graph;  // null when there is nothing left to do
    uint32_t m_ready;
};

bool ScheduleNodeJob(Context& context, GraphData& graph, uint32_t ready) {
    const uint32_t node = ready & ~kTainted;
    const Traits declared = graph.labels[node].traits;
    const Traits traits({.target = declared.Target(), .priority = declared.Priority(), .detached = true});
    SmallJobFunction function(NodeJob(graph, ready));
    const JobHandle carrier = SubmitChild(context, graph.run, {}, function, {traits, graph.labels[node].name});
    if (!carrier.IsValid() || !context.IsCapturing()) return carrier.IsValid();
    for (const uint32_t before : graph.predecessors[node]) {
        if (graph.ranAs[before] != 0) Record(EventKind::Dependency, Pack(carrier), 0, graph.ranAs[before]);
    }
    return true;
}

class RunStarter {
public:
    RunStarter(GraphData& graph, JobTarget target) : m_graph(&graph), m_target(target) {}
    RunStarter(RunStarter&& other) noexcept
        : m_graph(std::exchange(other.m_graph, nullptr)), m_target(other.m_target) {}
    // Captures are destroyed after the last child has ended.
    ~RunStarter() {
        if (m_graph != nullptr) m_graph->running.store(false, kRelease);
    }

    void operator()() const {
        GraphData& graph = *m_graph;
        const ScopedContext context(Access::HolderOf(*graph.jobs));
        graph.run = graph.jobs->CurrentJob();
        if (graph.interrupted.exchange(false)) {
            for (uint32_t node = 0; node < graph.pending.size(); ++node) {
                graph.pending[node].store(static_cast<uint32_t>(graph.predecessors[node].size()), kRelaxed);
            }
        }
        if (context->IsCapturing()) std::ranges::fill(graph.ranAs, 0);
        NodeRunner runner(*context, graph, Traits({.target = m_target}));
        for (const uint32_t node : graph.sources) runner.Dispatch(node);
        if (const std::exception_ptr error = runner.Finish()) std::rethrow_exception(error);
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
