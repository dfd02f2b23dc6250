#include <chika/jobs/job_graph.hpp>
#include <chika/jobs/task.hpp>

#include "../stress/outside_thread.hpp"
#include "work.hpp"
#include "worker/thread_locals.hpp"
#include "workloads.hpp"

#include <array>
#include <mutex>
#include <optional>

namespace chika::jobs::simulation {
namespace {

constexpr uint32_t kLocks = 2;
constexpr uint32_t kMostParts = 3;

class NestedCalls {
public:
    NestedCalls(JobSystem& first, JobSystem& second, Dice dice)
        : m_systems{&first, &second},
          m_locks{JobMutex(first), JobMutex(second)},
          m_dice(dice),
          m_usesLocks(!m_dice.OneIn(3)),
          m_isolates(m_dice.OneIn(3)) {}

    void Run() {
        const uint32_t depth = 1 + m_dice.Below(4);
        const auto visitRoot = [this, depth](Dice dice) { Visit({dice, depth, m_systems[0]}); };
        if (m_dice.OneIn(3)) {
            // The main thread must go on serving the systems while the other thread needs them.
            JobCounter done(*m_systems[0], 1);
            const test::OutsideThread outside([&, dice = m_dice.Fork(), attaches = !m_usesLocks && m_dice.OneIn(2)] {
                std::optional<AttachedThread> attached;
                if (attaches) m_attached = &attached.emplace(*m_systems[0], "Attached");
                visitRoot(dice);
                attached.reset();
                done.Signal();
            });
            visitRoot(m_dice.Fork());
            m_systems[0]->Wait(done);
        } else {
            visitRoot(m_dice.Fork());
        }
    }

private:
    struct Place {
        Dice dice;
        uint32_t depth;
        JobSystem* jobs;
        uint32_t firstFreeLock = 0;  // they are taken in order
        bool isIsolated = false;
        uint32_t visits = 0;
    };

    // What an isolated wait needs must be in its own system, and free to run on its own thread.
    void Visit(Place place) {
        Dice& dice = place.dice;
        if (!place.isIsolated && dice.OneIn(3)) place.jobs = m_systems[dice.Below(2)];
        if (m_usesLocks && !place.isIsolated && place.firstFreeLock < kLocks && dice.OneIn(3)) {
            const uint32_t lock = place.firstFreeLock + dice.Below(kLocks - place.firstFreeLock);
            const std::lock_guard held(m_locks[lock]);
            Require(!std::exchange(m_isHeld[lock], true), "two hold one JobMutex");
            place.firstFreeLock = lock + 1;
            Visit(place);
            m_isHeld[lock] = false;
        } else if (place.depth == 0) {
            Work(dice.BelowPowerOfTwo(dice.OneIn(8) ? 20
                                                    : 14));  // now and then, long enough to be left to other threads
        } else {
            Branch(place);
        }
    }

    void VisitPart(Place& part) {
        Visit(part);
        ++part.visits;
    }

    Task<> VisitLater(Place& part, JobHandle after) {
        co_await after;
        VisitPart(part);
    }

    void Branch(Place& place) {
        Dice& dice = place.dice;
        JobSystem& jobs = *place.jobs;
        // An isolated wait on another system only sleeps, and two such could each hold the other's last worker.
        const uint32_t way = dice.Below(m_isolates && jobs.ThreadIndex() != kNoThreadIndex ? 7 : 6);
        const auto makePart = [&] {
            return Place{dice.Fork(), place.depth - 1, &jobs, place.firstFreeLock, place.isIsolated || way == 6};
        };
        std::array<Place, kMostParts> parts{makePart(), makePart(), makePart()};
        JobOptions options;
        if (!parts[0].isIsolated && dice.OneIn(4)) options.target = static_cast<JobTarget>(dice.Below(4));
        // The attached thread runs only what it can see that it needs, so only that thread sends it work.
        if (!parts[0].isIsolated && jobs.ThreadIndex() > jobs.GetWorkerCount() &&
            detail::t_thread.Attachment().GetContext() != nullptr && &jobs == m_systems[0] &&
            m_systems[0] == m_systems[1] && way != 3 && dice.OneIn(3)) {
            options.thread = m_attached;
        }
        if (dice.OneIn(4)) options.priority = static_cast<JobPriority>(dice.Below(3));
        const auto call = [&](uint32_t index) { return [this, &part = parts[index]] { VisitPart(part); }; };
        const auto callRange = [&](ParallelForRange range) {
            for (uint32_t index = range.begin; index < range.end; ++index) VisitPart(parts[index]);
        };
        const auto finish = [&](JobHandle job) {
            if (way != 6 && dice.OneIn(4)) jobs.TryWaitFor(job, std::chrono::nanoseconds(dice.BelowPowerOfTwo(18)));
            way == 6 ? jobs.WaitIsolated(job) : jobs.Wait(job);
            Require(jobs.Release(job), "a job could not be released");
        };
        if (way == 0 || way == 1) {
            ParallelInvoke(jobs, "Invoke", call(0), call(1), call(2), options);
        } else if (way == 2) {
            ParallelForAndWait(jobs, kMostParts, "Ranges", callRange, options);
        } else if (way == 3) {
            const JobHandle first = jobs.Schedule("First", call(0), options);
            const StartedTask<void> task(jobs, VisitLater(parts[1], first), "Task", options);
            call(2)();
            jobs.Wait(task.Handle());
            finish(first);
        } else if (way == 4) {
            JobGraph graph;
            const JobGraph::Node first = graph.Add("First", call(0), options);
            graph.AddDependency(first, graph.Add("Second", call(1)));
            graph.Add("Third", call(2), options);
            finish(graph.Run(jobs));
        } else {
            finish(ParallelFor(jobs, kMostParts, 1, "Loop", callRange, options));
        }
        for (const Place& part : parts) Require(part.visits == 1, "a part was lost, repeated or not yet over");
    }

    std::array<JobSystem*, 2> m_systems;
    std::array<JobMutex, kLocks> m_locks;
    std::array<bool, kLocks> m_isHeld{};
    AttachedThread* m_attached = nullptr;
    Dice m_dice;
    bool m_usesLocks;
    bool m_isolates;
};

}  // namespace

void RunNestedCalls(JobSystem& first, JobSystem& second, Dice dice) {
    NestedCalls(first, second, dice).Run();
}

}  // namespace chika::jobs::simulation
