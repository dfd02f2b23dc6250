// Taskflow: task groups, for_each_index and task graphs.
#include <fmt/format.h>

#include <taskflow/taskflow.hpp>
// This header must be included after the one above.
#include <taskflow/algorithm/for_each.hpp>

#include "engines/peer_engine.hpp"

namespace chika::bench {
namespace {

class Taskflow {
public:
    static constexpr PeerFeatures kFeatures{.threadsForOwnThreads = 2};

    explicit Taskflow(uint32_t threads, uint32_t /*ownThreads*/ = 0) : m_executor(threads) {}

    // In Taskflow, a thread that is not a worker can only block, and would have to be woken after every run. A worker
    // therefore takes the role of the main thread.
    void Host(bool /*detaches*/, const std::function<void()>& measure) {
        std::exception_ptr error;
        const auto host = [&] {
            tf::TaskGroup detached = m_executor.task_group();
            m_detached = &detached;
            try {
                measure();
            } catch (...) {
                error = std::current_exception();
            }
            detached.corun();
        };
        m_executor.async(host).get();
        if (error) std::rethrow_exception(error);
    }

    // The thread can only block, so this needs a worker besides the one that plays the main thread.
    void FromOwnThread(const std::function<void()>& function) { m_executor.async(function).get(); }

    template <class Body>
    void Spawn(uint32_t count, const Body& body) {
        // A graph with no edges takes half the time of a task group, or less.
        tf::Taskflow flow;
        for (uint32_t task = 0; task < count; ++task) {
            body.Submitting(task);
            flow.emplace([&body, task] { body(task); });
        }
        m_executor.corun(flow);
    }

    template <class Body>
    void SpawnFrom(OutsideThreads& outside, uint32_t count, const Body& body) {
        tf::TaskGroup group = m_executor.task_group();
        alignas(64) std::atomic<uint32_t> unsubmitted = count;
        outside.Post(count, [&](uint32_t begin, uint32_t end) {
            for (uint32_t task = begin; task < end; ++task) {
                body.Submitting(task);
                group.silent_async([&body, task] { body(task); });
            }
            unsubmitted -= end - begin;
        });
        m_executor.corun_until([&] { return unsubmitted == 0; });
        group.corun();
    }

    template <class Body>
    void Loop(uint32_t chunks, bool even, const Body& body) {
        tf::Taskflow flow;
        const auto run = [&body](uint32_t chunk) { body(chunk); };
        even ? flow.for_each_index(0U, chunks, 1U, run)
             : flow.for_each_index(0U, chunks, 1U, run, tf::DynamicPartitioner());
        m_executor.corun(flow);
    }

    template <class Body>
    void AutoLoop(uint32_t count, bool /*even*/, const Body& body) {
        using Range = tf::IndexRange<uint32_t>;
        tf::Taskflow flow;
        flow.for_each_by_index(Range(0, count, 1), [&body](Range range) { body(range.begin(), range.end()); });
        m_executor.corun(flow);
    }

    template <class Function>
    void Root(const Function& function) {
        function();
    }

    template <class Spawned, class InPlace>
    void Fork(const Spawned& spawned, const InPlace& inPlace) {
        tf::TaskGroup group = m_executor.task_group();
        group.silent_async(spawned);
        inPlace();
        group.corun();
    }

    template <class Body>
    void RunGraph(const TaskGraph& graph, const Body& body) {
        tf::Taskflow flow;
        Build(flow, graph, body);
        m_executor.corun(flow);
    }

    template <class Body>
    std::function<void()> Prebuild(const TaskGraph& graph, const Body& body) {
        const auto flow = std::make_shared<tf::Taskflow>();
        Build(*flow, graph, body);
        return [this, flow] { m_executor.corun(*flow); };
    }

    template <class Body>
    void Detach(const Body& body, uint32_t task) {
        m_detached->silent_async([&body, task] { body(task); });
    }

    void FinishDetached() { m_detached->corun(); }

private:
    template <class Body>
    static void Build(tf::Taskflow& flow, const TaskGraph& graph, const Body& body) {
        std::vector<tf::Task> tasks;
        tasks.reserve(graph.Size());
        for (uint32_t task = 0; task < graph.Size(); ++task) {
            tf::Task& added = tasks.emplace_back(flow.emplace([&body, task] { body(task); }));
            for (const uint32_t before : graph.PrerequisitesOf(task)) tasks[before].precede(added);
        }
    }

    tf::Executor m_executor;
    tf::TaskGroup* m_detached = nullptr;
};

}  // namespace

EngineKind TaskflowKind() {
    return PeerKind<Taskflow>("taskflow", fmt::format("Taskflow {}.{}", TF_MAJOR_VERSION, TF_MINOR_VERSION));
}

}  // namespace chika::bench
