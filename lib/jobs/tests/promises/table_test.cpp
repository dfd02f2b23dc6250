// Each of the manual's promises, tried with each way to run work, each way to wait for it, and each kind of thread.
// A cell that has no meaning says why: run with --gtest_output=xml to see them.
#include "../counting_allocator.hpp"
#include "../support.hpp"
#include "ways.hpp"

#include <chika/jobs/fence.hpp>

#include <map>

namespace chika::jobs::test {
namespace {

enum class Waiting { Queued, InPlace, Parked, Isolated };
enum class From { Main, Job, Outside };

constexpr const char* kWaitingNames[] = {"queued", "in place", "parked", "isolated"};
constexpr const char* kFromNames[] = {"main", "a job", "outside"};

struct Cell {
    const Way& way;
    Waiting waiting;
    From from;
};

class Promises : public testing::WithParamInterface<uint32_t>, protected CountingAllocator, public JobsTest {
protected:
    void SetUp() override {
        Start(GetParam(), {.stackSize = 128 << 10});
        SetDefaultJobSystem(jobs);
    }

    // `check` gives null, or why the cell has no meaning. After each cell every slot must be free, and every job
    // counted.
    void ForEachCell(const std::function<const char*(const Cell&)>& check) {
        std::map<std::string, int> meaningless;
        for (const Way& way : AllWays()) {
            for (int index = 0; index < 12; ++index) {
                const Cell cell{way, static_cast<Waiting>(index % 4), static_cast<From>(index / 4)};
                SCOPED_TRACE(std::string(way.name) + ", " + kWaitingNames[index % 4] + ", from " +
                             kFromNames[index / 4]);
                if (const char* why = check(cell)) ++meaningless[std::string(way.name) + ": " + why];
                if (!jobs.IsInitialized()) SetUp();
                SpinUntil([&] {
                    jobs.PumpMainThreadJobs();
                    return CountSlots([](detail::EndState end) { return !end.IsFree(); }) == 0;
                });
                const JobSystemStatistics counts = jobs.GetStatistics();
                EXPECT_EQ(counts.submittedJobs, counts.completedJobs + counts.failedJobs + counts.cancelledJobs);
                EXPECT_EQ(counts.queuedJobs, 0U);
                if (HasFailure()) return;
            }
        }
        int number = 0;
        for (const auto& [why, cells] : meaningless) RecordProperty("noMeaning" + std::to_string(++number), why);
    }

    void RunFrom(From from, const std::function<void()>& action) {
        if (from == From::Main) return action();
        if (from == From::Job) return Finish(jobs.Schedule("Caller", std::cref(action), JobTarget::WorkerOnly));
        JobCounter done(jobs, 1);
        std::thread outside([&] {
            action();
            done.Signal();
        });
        jobs.Wait(done);
        outside.join();
    }

    // On the calling thread. A call that blocks is made in a job of its own, unless it is to run in place.
    // `onStarted` gets the handle to cancel.
    Ended Run(const Cell& cell, Request request, const std::function<void(JobHandle)>& onStarted = {}) {
        if (cell.waiting == Waiting::Parked) {
            request.step = [this, step = request.step] {
                const ScopedJob first(jobs, jobs.Schedule("First", Nothing));
                ScopedJob(jobs, jobs.ScheduleAfter({first.Handle()}, "Second", Nothing)).Wait();
                step();
            };
        }
        if (cell.way.call && cell.waiting != Waiting::Queued && cell.waiting != Waiting::Isolated && !onStarted) {
            return cell.way.call(jobs, request);
        }
        std::optional<Ended> called;
        const Started started = Begin(cell.way, request, called);
        if (onStarted) onStarted(started.handle);
        if (cell.waiting == Waiting::Queued) {
            ScopedJob(jobs, jobs.ScheduleAfter({started.handle}, "After", Nothing, JobFailurePolicy::RunAnyway)).Wait();
        }
        const WaitResult result =
            cell.waiting == Waiting::Isolated ? jobs.TryWaitIsolated(started.handle) : jobs.TryWait(started.handle);
        return called.value_or(Ended{result, jobs.FailureReason(started.handle)});
    }

    Started Begin(const Way& way, const Request& request, std::optional<Ended>& called) {
        if (way.start) return way.start(jobs, request);
        return Holding(jobs, jobs.Schedule("Calls", [&] { called = way.call(jobs, request); }));
    }

    void ExpectCompletes(const Cell& cell, const Request& request) {
        RunFrom(cell.from, [&] { EXPECT_EQ(Run(cell, request).result, WaitResult::Completed); });
    }

    // The scheduler's operations so far. How often an isolated wait looks depends on the clock if there are workers.
    int64_t Operations() {
        const detail::ScopedContext context(jobs);
        const detail::Runtime& runtime = context->GetRuntime();
        const uint64_t counted = runtime.Sum(detail::Count::Submitted) + runtime.Sum(detail::Count::Chunks);
        if (GetParam() != 0) return static_cast<int64_t>(counted);
        return calls + static_cast<int64_t>(counted + runtime.Sum(detail::Count::Parks) +
                                            runtime.Sum(detail::Count::EntriesLookedAt));
    }

    void ExpectLinear(const std::function<void(uint32_t size)>& work, uint32_t small) {
        int64_t costs[2];
        for (const int large : {0, 1}) {
            const int64_t before = Operations();
            work(large != 0 ? 10 * small : small);
            costs[large] = Operations() - before;
        }
        // With workers an await may or may not find its job ended, and that changes the factor.
        EXPECT_LE(costs[1], GetParam() == 0 ? 13 * costs[0] : 120 * int64_t{small});
    }
};
INSTANTIATE_TEST_SUITE_P(Workers, Promises, testing::Values(0, 1, 2, 8, 64), testing::PrintToStringParamName());

TEST_P(Promises, EachStepRunsOnceAndWhatItWroteIsSeen) {
    ForEachCell([&](const Cell& cell) {
        std::array<int, 7> written{};
        std::atomic<size_t> next = 0;
        const auto step = [&] { ++written.at(next.fetch_add(1, std::memory_order_relaxed)); };
        RunFrom(cell.from, [&] {
            EXPECT_EQ(Run(cell, {step, written.size()}).result, WaitResult::Completed);
            EXPECT_THAT(written, testing::Each(1));
        });
        return nullptr;
    });
}

TEST_P(Promises, WorkRunsOnItsTarget) {
    ForEachCell([&](const Cell& cell) {
        if (cell.way.lacks.target != nullptr) return cell.way.lacks.target;
        ExpectCompletes(cell, {[&] { EXPECT_EQ(jobs.ThreadIndex(), 0U); }, 3, {JobTarget::MainThread}});
        ExpectCompletes(cell, {[&] { EXPECT_EQ(jobs.IsMainThread(), GetParam() == 0); }, 3, {JobTarget::WorkerOnly}});
        return cell.way.lacks.target;
    });
}

TEST_P(Promises, WorkHasItsPriorityToPassOn) {
    ForEachCell([&](const Cell& cell) {
        for (const JobPriority priority : {JobPriority::High, JobPriority::Low}) {
            const auto step = [&] {
                EXPECT_EQ(detail::ScopedContext(jobs)->Calls().Top().GetTraits().Priority(), priority);
            };
            ExpectCompletes(cell, {step, 3, {.priority = priority}});
        }
        return nullptr;
    });
}

TEST_P(Promises, AHighJobGoesBeforeTheNextStep) {
    ForEachCell([&](const Cell& cell) -> const char* {
        if (cell.way.lacks.turnsForHigh != nullptr) return cell.way.lacks.turnsForHigh;
        if (cell.waiting == Waiting::Isolated) return "an isolated wait runs no other job";
        if (cell.waiting == Waiting::Parked) return "woken stacks take turns with High jobs";
        std::atomic<uint32_t> scheduler = kNoThreadIndex;
        const auto step = [&] {
            uint32_t seen = kNoThreadIndex;
            if (scheduler.compare_exchange_strong(seen, jobs.ThreadIndex())) {
                Spawn(Nothing, {.priority = JobPriority::High});
            } else if (seen == jobs.ThreadIndex()) {
                EXPECT_EQ(detail::ScopedContext(jobs)->GetRuntime().Queues().Size(detail::kHighQueue), 0U);
            }
        };
        ExpectCompletes(cell, {step, 8});
        return nullptr;
    });
}

TEST_P(Promises, AFailureReachesTheWaiterWithItsReason) {
    ForEachCell([&](const Cell& cell) {
        const std::function<void()> report = [&] { jobs.FailCurrentJob("no disk"); };
        for (const auto& step : {report, std::function<void()>(Throw{"no disk"})}) {
            RunFrom(cell.from, [&] {
                const Ended ended = Run(cell, {step, 3});
                EXPECT_EQ(ended.result, WaitResult::Failed);
                EXPECT_EQ(ended.reason, cell.way.lacks.reason != nullptr ? "" : "no disk");
            });
        }
        return nullptr;
    });
}

TEST_P(Promises, WorkThatIsCancelledInTimeNeverRuns) {
    ForEachCell([&](const Cell& cell) {
        if (cell.way.lacks.prerequisite != nullptr) return cell.way.lacks.prerequisite;
        RunFrom(cell.from, [&] {
            JobCounter gate(jobs, 1);
            const auto cancel = [&](JobHandle job) {
                EXPECT_TRUE(jobs.Cancel(job));
                gate.Signal();
            };
            EXPECT_EQ(Run(cell, {[] { ADD_FAILURE(); }, 1, {}, gate}, cancel).result, WaitResult::Cancelled);
        });
        return cell.way.lacks.prerequisite;
    });
}

TEST_P(Promises, RunningWorkSeesACancelOfItsHandle) {
    ForEachCell([&](const Cell& cell) {
        if (cell.way.lacks.cancellation != nullptr) return cell.way.lacks.cancellation;
        RunFrom(cell.from, [&] {
            JobHandle handle;
            JobCounter isKnown(jobs, 1);
            const auto step = [&] {
                jobs.Wait(isKnown);
                EXPECT_FALSE(jobs.IsCancellationRequested());
                EXPECT_FALSE(jobs.Cancel(handle));
                EXPECT_TRUE(jobs.IsCancellationRequested());
            };
            const auto tell = [&](JobHandle started) {
                handle = started;
                isKnown.Signal();
            };
            EXPECT_EQ(Run(cell, {step}, tell).result, WaitResult::Completed);
        });
        return cell.way.lacks.cancellation;
    });
}

TEST_P(Promises, DrainFinishesEverythingAndCancelPendingLeavesNothing) {
    ForEachCell([&](const Cell& cell) -> const char* {
        if (cell.waiting == Waiting::Parked || cell.waiting == Waiting::Isolated) return "Shutdown is the only wait";
        const bool drains = cell.waiting == Waiting::Queued;
        std::atomic<int> steps = 0;
        const Request request{[&] { ++steps; }, 20};
        std::optional<Ended> called;
        Started started;
        RunFrom(cell.from, [&] { started = Begin(cell.way, request, called); });
        jobs.Shutdown(drains ? JobShutdownPolicy::Drain : JobShutdownPolicy::CancelPending);
        EXPECT_TRUE(drains ? steps == 20 : steps <= 20) << steps;
        const JobSystemStatistics counts = jobs.GetStatistics();
        EXPECT_EQ(counts.submittedJobs, counts.completedJobs + counts.failedJobs + counts.cancelledJobs);
        started = {};
        EXPECT_EQ(bytesHeld, 0);
        return nullptr;
    });
}

TEST_P(Promises, VeryWideWorkCostsInProportion) {
    ForEachCell([&](const Cell& cell) {
        // Each parked step holds a stack.
        const uint32_t small = cell.waiting == Waiting::Parked ? 10 : Scaled(100, 10);
        ExpectLinear([&](uint32_t size) { ExpectCompletes(cell, {Nothing, size}); }, small);
        return nullptr;
    });
}

TEST_P(Promises, VeryDeepWorkCostsInProportion) {
    ForEachCell([&](const Cell& cell) {
        const std::function<void(uint32_t)> descend = [&](uint32_t depth) {
            if (depth == 0) return;
            EXPECT_EQ(Run(cell, {[&] { descend(depth - 1); }}).result, WaitResult::Completed);
        };
        ExpectLinear([&](uint32_t depth) { RunFrom(cell.from, [&] { descend(depth); }); }, Scaled(12, 3));
        return nullptr;
    });
}

}  // namespace
}  // namespace chika::jobs::test
