// oneTBB: task groups, parallel_for, parallel_invoke and dependence graphs.
#include <fmt/format.h>
#include <oneapi/tbb/flow_graph.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_invoke.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>
#include <oneapi/tbb/version.h>

#include <map>
#include <mutex>

#include "engines/peer_engine.hpp"

namespace chika::bench {
namespace {

// Chooses the nodes that use oneTBB's lightweight policy. Such a node gets no task of its own: its last prerequisite
// calls it directly. That pays only for tiny tasks, and the depth of the nested calls must be limited.
std::vector<bool> ChooseLightweight(const TaskGraph& graph) {
    constexpr double kCheaperThanATaskNs = 200;
    constexpr uint32_t kDeepestCalls = 128;
    std::vector<bool> lightweight(graph.Size());
    if (graph.tasksWait || graph.meanTaskNs >= kCheaperThanATaskNs) return lightweight;
    std::vector<uint32_t> depths(graph.Size());
    for (uint32_t task = 0; task < graph.Size(); ++task) {
        uint32_t depth = 0;
        for (const uint32_t before : graph.PrerequisitesOf(task)) depth = std::max(depth, depths[before] + 1);
        lightweight[task] = depth > 0 && depth <= kDeepestCalls;
        depths[task] = lightweight[task] ? depth : 0;
    }
    return lightweight;
}

class FlowGraph {
public:
    template <class Body>
    FlowGraph(const TaskGraph& graph, const std::vector<bool>& lightweight, const Body& body) : m_roots(graph.Roots()) {
        const size_t lightweights = std::count(lightweight.begin(), lightweight.end(), true);
        m_lightweight.reserve(lightweights);
        m_ordinary.reserve(graph.Size() - lightweights);
        m_nodes.reserve(graph.Size());
        for (uint32_t task = 0; task < graph.Size(); ++task) {
            const auto add = [&](auto& nodes) {
                auto& node = nodes.emplace_back(m_graph, [&body, task](Message) noexcept { body(task); });
                for (const uint32_t before : graph.PrerequisitesOf(task))
                    tbb::flow::make_edge(*m_nodes[before].out, node);
                m_nodes.push_back({&node, &node});
            };
            lightweight[task] ? add(m_lightweight) : add(m_ordinary);
        }
    }

    void Run() {
        for (const uint32_t root : m_roots) m_nodes[root].in->try_put({});
        m_graph.wait_for_all();
    }

private:
    using Message = tbb::flow::continue_msg;

    struct Ports {
        tbb::flow::receiver<Message>* in;
        tbb::flow::sender<Message>* out;
    };

    std::span<const uint32_t> m_roots;
    tbb::flow::graph m_graph;
    std::vector<tbb::flow::continue_node<Message>> m_ordinary;
    std::vector<tbb::flow::continue_node<Message, tbb::flow::lightweight>> m_lightweight;
    std::vector<Ports> m_nodes;
};

// Ends oneTBB's workers when it is destroyed. They would otherwise appear in the traces of later engines.
class WorkerLifetime {
public:
    ~WorkerLifetime() { tbb::finalize(m_handle, std::nothrow); }

private:
    tbb::task_scheduler_handle m_handle{tbb::attach{}};
};

class Tbb {
public:
    // With one thread, oneTBB would add a worker as soon as an outside job is enqueued, which would be unfair.
    static constexpr PeerFeatures kFeatures{.threadsForOutsideJobs = 2};

    // The arena reserves a slot for each of the program's own threads, so that none has to wait for a worker to leave.
    explicit Tbb(uint32_t threads, uint32_t ownThreads = 0)
        : m_limit(tbb::global_control::max_allowed_parallelism, threads),
          m_arena(static_cast<int>(threads + ownThreads), 1 + ownThreads) {}
    // After a failed verification, tasks may still be under way.
    ~Tbb() noexcept { FinishDetached(); }

    void Host(bool /*detaches*/, const std::function<void()>& measure) { m_arena.execute(measure); }

    // In isolation, so that the thread helps only with its own step.
    void FromOwnThread(const std::function<void()>& function) {
        m_arena.execute([&] { tbb::this_task_arena::isolate(function); });
    }

    template <class Body>
    void Spawn(uint32_t count, const Body& body) {
        tbb::task_group group;
        for (uint32_t task = 0; task < count; ++task) {
            body.Submitting(task);
            group.run([&body, task] { body(task); });
        }
        group.wait();
    }

    template <class Body>
    void SpawnFrom(OutsideThreads& outside, uint32_t count, const Body& body) {
        tbb::task_group group;
        // This deferred task keeps the group's wait from returning until the last job has been submitted.
        tbb::task_handle last = group.defer([] {});
        std::atomic<uint32_t> unsubmitted = count;
        outside.Post(count, [&](uint32_t begin, uint32_t end) {
            for (uint32_t task = begin; task < end; ++task) {
                body.Submitting(task);
                m_arena.enqueue(group.defer([&body, task] { body(task); }));
            }
            if (unsubmitted.fetch_sub(end - begin) == end - begin) m_arena.enqueue(tbb::task_handle(std::move(last)));
        });
        // A wait inside a task takes no enqueued tasks unless it enters the arena anew.
        m_arena.execute([&] { group.wait(); });
    }

    template <class Body>
    void Loop(uint32_t chunks, bool even, const Body& body) {
        const auto run = [&body](const tbb::blocked_range<uint32_t>& range) {
            for (uint32_t chunk = range.begin(); chunk < range.end(); ++chunk) body(chunk);
        };
        const tbb::blocked_range<uint32_t> all(0, chunks);
        constexpr uint32_t kFewChunks = 32;
        if (even && chunks <= kFewChunks) return tbb::parallel_for(all, run, tbb::static_partitioner());
        tbb::parallel_for(all, run);
    }

    template <class Body>
    void AutoLoop(uint32_t count, bool /*even*/, const Body& body) {
        using Range = tbb::blocked_range<uint32_t>;
        tbb::parallel_for(Range(0, count), [&body](const Range& range) { body(range.begin(), range.end()); });
    }

    template <class Function>
    void Root(const Function& function) {
        function();
    }

    template <class Spawned, class InPlace>
    void Fork(const Spawned& spawned, const InPlace& inPlace) {
        tbb::parallel_invoke(spawned, inPlace);
    }

    template <class Body>
    void RunGraph(const TaskGraph& graph, const Body& body) {
        FlowGraph(graph, LightweightOf(graph), body).Run();
    }

    template <class Body>
    std::function<void()> Prebuild(const TaskGraph& graph, const Body& body) {
        return [built = std::make_shared<FlowGraph>(graph, LightweightOf(graph), body)] { built->Run(); };
    }

    template <class Body>
    void Detach(const Body& body, uint32_t task) {
        m_detached.run([&body, task] { body(task); });
    }

    void FinishDetached() {
        m_arena.execute([this] { m_detached.wait(); });
    }

private:
    // A programmer would make this choice when writing the program, so it is cached instead of repeated in every timed
    // run.
    const std::vector<bool>& LightweightOf(const TaskGraph& graph) {
        const std::lock_guard lock(m_mutex);
        const auto [entry, added] = m_lightweight.try_emplace(&graph);
        if (added) entry->second = ChooseLightweight(graph);
        return entry->second;
    }

    std::mutex m_mutex;
    std::map<const TaskGraph*, std::vector<bool>> m_lightweight;
    WorkerLifetime m_workers;
    tbb::global_control m_limit;
    tbb::task_arena m_arena;
    tbb::task_group m_detached;
};

}  // namespace

EngineKind TbbKind() {
    return PeerKind<Tbb>("tbb", fmt::format("oneTBB {}.{}", TBB_VERSION_MAJOR, TBB_VERSION_MINOR));
}

}  // namespace chika::bench
