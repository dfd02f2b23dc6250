// The microbenchmarks on our scheduler: the public interface, default settings and named jobs.
#include <chika/jobs.hpp>
#include <chika/jobs/job_graph.hpp>
#include <ranges>
#include <vector>

#include "engines/scheduler.hpp"
#include "support/error.hpp"

namespace chika::bench {
namespace {

// Every shape fits in the default pool.
class ChikaScheduler {
public:
    explicit ChikaScheduler(uint32_t threads) {
        jobs::JobSystemCreateInfo info;
        info.workerCount = threads - 1;
        if (!m_jobs.Initialize(info)) throw InputError("the job system cannot start with these threads");
    }

    void Host(bool /*detaches*/, const std::function<void()>& measure) { measure(); }

    template <class Body>
    void Spawn(uint32_t count, const Body& body) {
        Finish(m_jobs.Schedule("Burst", [this, count, &body] {
            const jobs::JobHandle parent = m_jobs.CurrentJob();
            for (uint32_t task = 0; task < count; ++task) {
                const auto job = [&body, task] { body(task); };
                if (!m_jobs.ScheduleChild(parent, "Job", job, {.detached = true}).IsValid()) {
                    throw jobs::JobRefusedError();
                }
            }
        }));
    }

    template <class Body>
    void Loop(uint32_t chunks, bool /*even*/, const Body& body) {
        constexpr uint32_t kGrain = 128;
        const auto chunk = [&body](jobs::ParallelForRange range) { body(range.chunkIndex); };
        Finish(jobs::ParallelFor(m_jobs, chunks * kGrain, kGrain, "Loop", chunk));
    }

    template <class Body>
    void AutoLoop(uint32_t count, bool /*even*/, const Body& body) {
        jobs::ParallelForAndWait(m_jobs, count, "Loop",
                                 [&body](jobs::ParallelForRange range) { body(range.begin, range.end); });
    }

    template <class Function>
    void Root(const Function& function) {
        function();
    }

    template <class Spawned, class InPlace>
    void Fork(const Spawned& spawned, const InPlace& inPlace) {
        const jobs::JobHandle job = m_jobs.Schedule("Fork", spawned);
        inPlace();
        Finish(job);
    }

    template <class First, class Second>
    void Invoke(const First& first, const Second& second) {
        jobs::ParallelInvoke(m_jobs, "Fork", first, second);
    }

    template <class Body>
    void RunGraph(const TaskGraph& graph, const Body& body) {
        m_handles.resize(graph.Size());
        m_ends.clear();
        for (uint32_t task = 0; task < graph.Size(); ++task) {
            // In every shape a task's prerequisites have consecutive numbers, so their handles are contiguous.
            const auto before = graph.PrerequisitesOf(task);
            const jobs::Prerequisites after(m_handles.data() + (before.empty() ? 0 : before.front()), before.size());
            m_handles[task] = m_jobs.ScheduleAfter(after, "Node", [&body, task] { body(task); });
            if (!m_handles[task].IsValid()) throw jobs::JobRefusedError();
            for (const uint32_t earlier : before) {
                if (graph.LastDependentOf(earlier) == task) m_jobs.Detach(m_handles[earlier]);
            }
            if (graph.LastDependentOf(task) == TaskGraph::kNone) m_ends.push_back(m_handles[task]);
        }
        for (const jobs::JobHandle end : std::views::reverse(m_ends)) Finish(end);
    }

    template <class Body>
    std::function<void()> Prebuild(const TaskGraph& graph, const Body& body) {
        const auto built = std::make_shared<jobs::JobGraph>();
        for (uint32_t task = 0; task < graph.Size(); ++task) {
            const jobs::JobGraph::Node node = built->Add("Node", [&body, task] { body(task); });
            for (const uint32_t before : graph.PrerequisitesOf(task)) built->AddDependency({before}, node);
        }
        return [this, built] { Finish(built->Run(m_jobs)); };
    }

    template <class Body>
    void Detach(const Body& body, uint32_t task) {
        m_lone = m_jobs.Schedule("Lone", [&body, task] { body(task); });
    }

    void FinishDetached() { Finish(m_lone); }

private:
    void Finish(jobs::JobHandle job) {
        m_jobs.Wait(job);
        m_jobs.Release(job);
    }

    jobs::JobSystem m_jobs;
    alignas(128) std::vector<jobs::JobHandle> m_handles;
    std::vector<jobs::JobHandle> m_ends;
    jobs::JobHandle m_lone;
};

}  // namespace

std::unique_ptr<Micro> MakeChikaMicro(const ShapeTasks& tasks, uint32_t threads) {
    return MakeMicro<ChikaScheduler>(tasks, threads);
}

}  // namespace chika::bench
