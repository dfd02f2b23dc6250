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
    // Or its threads would spin on while the next engine is timed.
    ~OpenMp() { omp_pause_resource_all(omp_pause_soft); }

    // A region for each step is quickest, but a detached task needs one that stays open.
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

    // Its loops hand out items, not ranges. Even ones are cut here as schedule(static) would, which is what
    // schedule(auto) means in GCC, so that they too cost one call for each range.
    template <class Body>
    void AutoLoop(uint32_t count, bool even, const Body& body) {
        const uint32_t forEachThread = omp_get_level() > 0 ? kTasksForEachThread : 1;
        const uint32_t shares = even ? std::min(count, forEachThread * m_threads) : count;
        const auto run = [&](uint32_t share) {
            body(ShareStart(count, share, shares), ShareStart(count, share + 1, shares));
        };
        Loop(shares, even, run);
    }

    // Also waits for the tasks that `function` makes, and without a taskgroup: at the barrier that ends a region a
    // thread helps with any task, but at the end of a taskgroup with none of a nested one.
    template <class Function>
    void Root(const Function& function) {
        if (omp_get_level() > 0) {
            // In a task of its own, or the wait would be for the caller's detached tasks too.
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
        // Inside an open region there is no barrier at which to help the tasks of tasks, so each gets all threads in
        // turn.
        if (graph.tasksWait && omp_get_level() > 0) {
            for (uint32_t task = 0; task < graph.Size(); ++task) body(task);
            return;
        }
        // Only the addresses matter.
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
    // Of a taskloop. The default is one, which is too few beside other work.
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
