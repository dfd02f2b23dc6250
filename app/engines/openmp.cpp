// OpenMP: worksharing loops, and tasks with taskwait and depend clauses.
#include <omp.h>

#include <algorithm>
#include <exception>

#include "engines/peer_engine.hpp"

namespace chika::bench {
namespace {

class OpenMp {
public:
    static constexpr PeerFeatures kFeatures{.prebuiltGraphs = false, .threadsForOutsideJobs = 0};

    explicit OpenMp(uint32_t threads, uint32_t /*ownThreads*/ = 0) : m_threads(static_cast<int>(threads)) {
        omp_set_dynamic(0);
    }
    // Releases OpenMP's threads, which would otherwise keep spinning while the next engine is timed.
    ~OpenMp() { omp_pause_resource_all(omp_pause_soft); }

    // Opening a parallel region for each step is fastest, but detached tasks need one region that stays open
    // throughout.
    void Host(bool detaches, const std::function<void()>& measure) {
        if (!detaches) return measure();
        std::exception_ptr error;
        Root([&] {
            try {
                measure();
            } catch (...) {
                error = std::current_exception();
            }
        });
        if (error) std::rethrow_exception(error);
    }

    // A region that the thread opens gets a team of its own, since OpenMP has no way to join another thread's.
    void FromOwnThread(const std::function<void()>& function) { function(); }

    template <class Body>
    void Spawn(uint32_t count, const Body& body) {
        Root([count, shared = &body] {
            const Body* run = shared;
            for (uint32_t task = 0; task < count; ++task) {
                run->Submitting(task);
#pragma omp task firstprivate(run, task)
                (*run)(task);
            }
        });
    }

    template <class Body>
    void SpawnFrom(OutsideThreads& /*outside*/, uint32_t /*count*/, const Body& /*body*/) {
        throw std::logic_error("OpenMP takes no tasks from outside threads");
    }

    template <class Body>
    void Loop(uint32_t chunks, bool even, const Body& body) {
        const Body* run = &body;
        if (omp_get_level() > 0) {
            Root([chunks, shared = run, tasks = kTasksForEachThread * m_threads] {
                const Body* loop = shared;
#pragma omp taskloop firstprivate(loop) num_tasks(tasks) nogroup
                for (uint32_t chunk = 0; chunk < chunks; ++chunk) (*loop)(chunk);
            });
        } else if (even) {  // NOLINT(bugprone-branch-clone): the clauses differ
#pragma omp parallel for firstprivate(run) schedule(static) num_threads(m_threads)
            for (uint32_t chunk = 0; chunk < chunks; ++chunk) (*run)(chunk);
        } else {
#pragma omp parallel for firstprivate(run) schedule(dynamic) num_threads(m_threads)
            for (uint32_t chunk = 0; chunk < chunks; ++chunk) (*run)(chunk);
        }
    }

    // OpenMP loops hand out single items instead of ranges. If all items cost the same, they are split into ranges
    // here, so that the body is called once for each range as in the other libraries. The split is that of
    // schedule(static), which is what schedule(auto) means in GCC.
    template <class Body>
    void AutoLoop(uint32_t count, bool even, const Body& body) {
        const uint32_t forEachThread = omp_get_level() > 0 ? kTasksForEachThread : 1;
        const uint32_t shares = even ? std::min(count, forEachThread * m_threads) : count;
        const auto run = [&](uint32_t share) {
            body(ShareStart(count, share, shares), ShareStart(count, share + 1, shares));
        };
        Loop(shares, even, run);
    }

    // Calls `function` and waits for the tasks that it creates. It avoids a taskgroup on purpose: a thread that waits
    // at the end of one does not help with tasks of nested taskgroups, while at a region's closing barrier it helps
    // with any task.
    template <class Function>
    void Root(const Function& function) {
        if (omp_get_level() > 0) {
            // The call gets a task of its own, or the taskwait would also wait for the caller's detached tasks.
            const Function* call = &function;
#pragma omp task if (false) firstprivate(call)
            {
                (*call)();
#pragma omp taskwait
            }
            return;
        }
#pragma omp parallel num_threads(m_threads)
        if (omp_get_thread_num() == 0) function();  // `master` is deprecated, and GCC 11 lacks `masked`
    }

    template <class Spawned, class InPlace>
    void Fork(Spawned spawned, const InPlace& inPlace) {
#pragma omp task firstprivate(spawned)
        spawned();
        inPlace();
#pragma omp taskwait
    }

    template <class Body>
    void RunGraph(const TaskGraph& graph, const Body& body) {
        // Inside an open region there is no barrier at which a thread could help with nested tasks. Tasks that spawn
        // subtasks therefore run one after another, and each can use all threads.
        if (graph.tasksWait && omp_get_level() > 0) {
            for (uint32_t task = 0; task < graph.Size(); ++task) body(task);
            return;
        }
        // The depend clauses use only the addresses of these bytes.
        std::vector<char> marks(graph.Size());
        Root([&] {
            for (uint32_t task = 0; task < graph.Size(); ++task) {
                SpawnAfter(graph.PrerequisitesOf(task), marks.data(), &body, task);
            }
        });
    }

    template <class Body>
    std::function<void()> Prebuild(const TaskGraph& /*graph*/, const Body& /*body*/) {
        throw std::logic_error("OpenMP cannot build a graph beforehand");
    }

    template <class Body>
    void Detach(const Body& body, uint32_t task) {
        const Body* run = &body;
#pragma omp task firstprivate(run, task)
        (*run)(task);
    }

    void FinishDetached() {
#pragma omp taskwait
    }

private:
    // The number of taskloop tasks for each thread. The default of one balances badly when other work is running.
    static constexpr uint32_t kTasksForEachThread = 16;

    template <class Body>
    static void SpawnAfter(std::span<const uint32_t> prerequisites, [[maybe_unused]] char* marks, const Body* run,
                           uint32_t task) {
        [[maybe_unused]] const uint32_t* before = prerequisites.data();
        [[maybe_unused]] const int count = static_cast<int>(prerequisites.size());
#pragma omp task firstprivate(run, task) depend(iterator(i = 0 : count), in : marks[before[i]]) \
    depend(out : marks[task])
        (*run)(task);
    }

    int m_threads;
};

}  // namespace

EngineKind OpenMpKind() {
    return PeerKind<OpenMp>("openmp", CHIKA_OPENMP_LIBRARY);
}

}  // namespace chika::bench
