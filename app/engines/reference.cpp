// A reference for the order in which a graph's jobs should start: critical-path scheduling on a plain pool with one
// locked priority queue. It knows every job's cost, and always starts the ready job with the longest path of work ahead
// of it.
#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <queue>
#include <thread>

#include "engines/registry.hpp"

namespace chika::bench {
namespace {

// An idle thread polls for this long before it sleeps, as the libraries' threads do. Otherwise the time to wake it
// would hide what the order gains.
constexpr std::chrono::microseconds kPollTime(200);

void RefuseAllButPlainGraphs(const Plan& plan) {
    const auto isPlain = [&](const Vertex& vertex) {
        const Step& step = plan.steps[vertex.step].settings;
        return !vertex.IsGroup() && vertex.traits == Traits{.failurePolicy = vertex.traits.failurePolicy} &&
               !step.OutlivesFrame() && step.every == 1 && step.chance == 1;
    };
    if (!std::ranges::all_of(plan.vertices, isPlain))
        throw Unsupported("this engine runs only jobs and dags with default options, in every frame");
}

class ReferenceEngine final : public Engine {
public:
    ReferenceEngine(Workload& workload, uint32_t threads) : ReferenceEngine(workload) {
        for (uint32_t worker = 1; worker < threads; ++worker)
            m_workers.emplace_back([this] { RunJobsUntil([this] { return m_isStopping; }); });
    }
    ~ReferenceEngine() override {
        const std::lock_guard lock(m_mutex);
        m_isStopping = true;
        m_changed.notify_all();
    }

    void RunFrame(uint32_t frame) override {
        {
            const std::lock_guard lock(m_mutex);
            m_frame = frame;
            m_unfinished = m_plan.vertices.size();
            for (uint32_t vertex = 0; vertex < m_plan.vertices.size(); ++vertex) {
                m_unmet[vertex] = m_plan.vertices[vertex].prerequisiteCount;
                if (m_unmet[vertex] == 0) m_ready.emplace(m_pathNs[vertex], vertex);
            }
        }
        RunJobsUntil([this] { return m_unfinished == 0; });
    }

private:
    // The public constructor delegates to this, so that the destructor runs even if a thread cannot start.
    explicit ReferenceEngine(Workload& workload)
        : m_workload(workload),
          m_plan(workload.GetPlan()),
          m_dependents(m_plan.vertices.size()),
          m_pathNs(m_plan.vertices.size()),
          m_unmet(m_plan.vertices.size()) {
        RefuseAllButPlainGraphs(m_plan);
        for (auto vertex = static_cast<uint32_t>(m_plan.vertices.size()); vertex-- > 0;) {
            m_pathNs[vertex] += m_plan.vertices[vertex].costNs;
            for (const uint32_t before : m_plan.PrerequisitesOf(m_plan.vertices[vertex])) {
                m_dependents[before].push_back(vertex);
                m_pathNs[before] = std::max(m_pathNs[before], m_pathNs[vertex]);
            }
        }
    }

    template <class IsDone>
    void RunJobsUntil(const IsDone& isDone) {
        std::unique_lock lock(m_mutex);
        while (!isDone()) {
            if (m_ready.empty()) {
                Idle(lock, isDone);
                continue;
            }
            const uint32_t vertex = m_ready.top().second;
            const uint32_t frame = m_frame;
            m_ready.pop();
            if (!m_ready.empty()) Announce(m_ready.size());
            lock.unlock();
            m_workload.RunJob(frame, vertex);
            lock.lock();
            for (const uint32_t next : m_dependents[vertex]) {
                if (--m_unmet[next] == 0) m_ready.emplace(m_pathNs[next], next);
            }
            if (--m_unfinished == 0) Announce(SIZE_MAX);
        }
    }

    void Announce(size_t threads) {
        m_announcements.fetch_add(1, std::memory_order_relaxed);
        threads == 1 ? m_changed.notify_one() : m_changed.notify_all();
    }

    template <class IsDone>
    void Idle(std::unique_lock<std::mutex>& lock, const IsDone& isDone) {
        const uint64_t seen = m_announcements.load(std::memory_order_relaxed);
        lock.unlock();
        const auto deadline = std::chrono::steady_clock::now() + kPollTime;
        while (m_announcements.load(std::memory_order_relaxed) == seen && std::chrono::steady_clock::now() < deadline)
            std::this_thread::yield();
        while (!lock.try_lock()) std::this_thread::yield();
        if (m_announcements.load(std::memory_order_relaxed) == seen && !isDone()) m_changed.wait(lock);
    }

    Workload& m_workload;
    const Plan& m_plan;
    std::vector<std::vector<uint32_t>> m_dependents;
    std::vector<double> m_pathNs;  // from the start of each vertex to the end of the frame

    std::mutex m_mutex;
    std::condition_variable m_changed;
    std::priority_queue<std::pair<double, uint32_t>> m_ready;
    std::vector<uint32_t> m_unmet;
    size_t m_unfinished = 0;
    uint32_t m_frame = 0;
    bool m_isStopping = false;
    alignas(128) std::atomic<uint64_t> m_announcements = 0;  // idle threads poll this without the lock
    std::vector<std::jthread> m_workers;                     // last, so that they end before what they use
};

}  // namespace

std::unique_ptr<Engine> MakeReferenceEngine(Workload& workload, uint32_t threads) {
    return std::make_unique<ReferenceEngine>(workload, threads);
}

}  // namespace chika::bench
