// A Scheduler (see scheduler.hpp) that runs every shape as plain tasks in one mutex-protected queue.
#pragma once

#include <algorithm>
#include <atomic>

#include "engines/locked_pool.hpp"
#include "engines/peer_plan.hpp"
#include "engines/scheduler.hpp"

namespace chika::bench {

// Each task has a count of unfinished prerequisites. The prerequisite that takes it to zero pushes the task.
template <class Body>
class CountedGraph {
public:
    CountedGraph(LockedPool& pool, const TaskGraph& graph, const Body& body)
        : m_pool(pool), m_graph(graph), m_body(body), m_dependents(graph.Size()), m_unmet(graph.Size()) {
        for (uint32_t task = 0; task < graph.Size(); ++task) {
            for (const uint32_t before : graph.PrerequisitesOf(task)) m_dependents[before].push_back(task);
        }
    }

    void Run() {
        for (uint32_t task = 0; task < m_graph.Size(); ++task) {
            m_unmet[task].store(m_graph.PrerequisitesOf(task).size(), std::memory_order_relaxed);
        }
        m_group.unfinished = m_graph.Size();
        for (const uint32_t root : m_graph.Roots()) Push(root);
        m_pool.Wait(m_group);
    }

private:
    void Push(uint32_t task) {
        m_pool.Push(m_group, [this, task] {
            m_body(task);
            for (const uint32_t dependent : m_dependents[task]) {
                if (--m_unmet[dependent] == 0) Push(dependent);
            }
        });
    }

    LockedPool& m_pool;
    const TaskGraph& m_graph;
    const Body& m_body;
    std::vector<std::vector<uint32_t>> m_dependents;
    std::vector<std::atomic<size_t>> m_unmet;
    LockedPool::Group m_group;
};

class MutexScheduler {
public:
    static constexpr PeerFeatures kFeatures{.emulates = false};

    explicit MutexScheduler(uint32_t threads, uint32_t /*ownThreads*/ = 0, void (*onWorkerStart)(uint32_t) = nullptr)
        : m_shares(4 * threads), m_pool(threads - 1, onWorkerStart) {}
    // After a failed verification, tasks may still be under way.
    ~MutexScheduler() { FinishDetached(); }

    void Host(bool /*detaches*/, const std::function<void()>& measure) { measure(); }
    void FromOwnThread(const std::function<void()>& function) { function(); }

    template <class Body>
    void Spawn(uint32_t count, const Body& body) {
        LockedPool::Group group(count);
        Submit(group, 0, count, body);
        m_pool.Wait(group);
    }

    template <class Body>
    void SpawnFrom(OutsideThreads& outside, uint32_t count, const Body& body) {
        LockedPool::Group group(count);
        outside.Post(count, [&](uint32_t begin, uint32_t end) { Submit(group, begin, end, body); });
        m_pool.Wait(group);
    }

    template <class Body>
    void Loop(uint32_t chunks, bool /*even*/, const Body& body) {
        LockedPool::Group group(chunks);
        for (uint32_t chunk = 0; chunk < chunks; ++chunk) m_pool.Push(group, [&body, chunk] { body(chunk); });
        m_pool.Wait(group);
    }

    template <class Body>
    void AutoLoop(uint32_t count, bool /*even*/, const Body& body) {
        const uint32_t shares = std::min(count, m_shares);
        Loop(shares, true,
             [&](uint32_t share) { body(ShareStart(count, share, shares), ShareStart(count, share + 1, shares)); });
    }

    template <class Function>
    void Root(const Function& function) {
        function();
    }

    template <class Spawned, class InPlace>
    void Fork(const Spawned& spawned, const InPlace& inPlace) {
        LockedPool::Group group(1);
        m_pool.Push(group, spawned);
        inPlace();
        m_pool.Wait(group);
    }

    template <class Body>
    void RunGraph(const TaskGraph& graph, const Body& body) {
        CountedGraph<Body>(m_pool, graph, body).Run();
    }

    template <class Body>
    std::function<void()> Prebuild(const TaskGraph& graph, const Body& body) {
        return [built = std::make_shared<CountedGraph<Body>>(m_pool, graph, body)] { built->Run(); };
    }

    template <class Body>
    void Detach(const Body& body, uint32_t task) {
        m_pool.Expect(m_detached);
        m_pool.Push(m_detached, [&body, task] { body(task); });
    }

    void FinishDetached() { m_pool.Wait(m_detached); }

private:
    template <class Body>
    void Submit(LockedPool::Group& group, uint32_t begin, uint32_t end, const Body& body) {
        for (uint32_t task = begin; task < end; ++task) {
            body.Submitting(task);
            m_pool.Push(group, [&body, task] { body(task); });
        }
    }

    uint32_t m_shares;
    LockedPool::Group m_detached;
    LockedPool m_pool;
};

}  // namespace chika::bench
