// Each of the manual's promises, tried with each way to run work, each way to wait for it, and each kind of thread.
// A cell that has no meaning says why: run with --gtest_output=xml to see them.
#include "../counting_allocator.hpp"
#include "../support.hpp"
#include "ways.hpp"

#include <chika/jobs/fence.hpp>

#include <map>

namespace chika::jobs::test {
namespace {

enum class Waiting { Queued, InPlace, Parked, Isolated, Timed };
enum class From { Main, Job, Outside, Attached, Background };

constexpr const char* kWaitingNames[] = {"queued", "in place", "parked", "isolated", "timed"};
constexpr const char* kFromNames[] = {"main", "a job", "outside", "an attached thread", "a Background job"};

struct Cell {
    const Way& way;
    Waiting waiting;
    From from;
};

class Promises : public testing::WithParamInterface<uint32_t>, protected CountingAllocator, public JobsTest {
protected:
    void SetUp() override {
        Start(GetParam(), settings, tuning);
        SetDefaultJobSystem(jobs);
    }
    void Restart() {
        jobs.Shutdown();
        SetUp();
    }

    JobSystemCreateInfo settings{.stackSize = 128 << 10};
    detail::Tuning tuning;

    // `check` gives null, or why the cell has no meaning. After each cell every slot must be free, and every job
    // counted.
    void ForEachCell(const std::function<const char*(const Cell&)>& check) {
        std::map<std::string, int> meaningless;
        for (const Way& way : AllWays()) {
            for (int index = 0; index < 25; ++index) {
                const Cell cell{way, static_cast<Waiting>(index % 5), static_cast<From>(index / 5)};
                SCOPED_TRACE(std::string(way.name) + ", " + kWaitingNames[index % 5] + ", from " +
                             kFromNames[index / 5]);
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
        if (from == From::Background) {
            // At Normal priority, so that its work is like that of the other callers.
            const JobHandle caller = jobs.Schedule("Caller", std::cref(action),
                                                   {.target = JobTarget::Background, .priority = JobPriority::Normal});
            SpinUntil([&] { return GetParam() == 0 || jobs.GetState(caller) != JobState::Queued; });
            return Finish(caller);
        }
        JobCounter done(jobs, 1);
        std::thread outside([&] {
            std::optional<AttachedThread> attached;
            if (from == From::Attached) attached.emplace(jobs, "Attached");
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
        if (cell.way.call && (cell.waiting == Waiting::InPlace || cell.waiting == Waiting::Parked) && !onStarted) {
            return cell.way.call(jobs, request);
        }
        std::optional<Ended> called;
        const Started started = Begin(cell.way, request, called);
        if (onStarted) onStarted(started.handle);
        if (cell.waiting == Waiting::Queued) {
            ScopedJob(jobs, jobs.ScheduleAfter({started.handle}, "After", Nothing, JobFailurePolicy::RunAnyway)).Wait();
        }
        const WaitResult result = cell.waiting == Waiting::Timed
                                      ? jobs.TryWaitFor(started.handle, std::chrono::hours(1))
                                  : cell.waiting == Waiting::Isolated ? jobs.TryWaitIsolated(started.handle)
                                                                      : jobs.TryWait(started.handle);
        return called.value_or(Ended{result, jobs.FailureReason(started.handle)});
    }

    Started Begin(const Way& way, const Request& request, std::optional<Ended>& called) {
        if (way.start) return way.start(jobs, request);
        return Holding(jobs, jobs.Schedule("Calls", [&] { called = way.call(jobs, request); }));
    }

    void ExpectCompletes(const Cell& cell, const Request& request) {
        RunFrom(cell.from, [&] { EXPECT_EQ(Run(cell, request).result, WaitResult::Completed); });
    }

    // With a second thread that runs jobs, how often a wait looks for work depends on the clock.
    static bool IsRepeatable(const Cell& cell) { return GetParam() == 0 && cell.from != From::Attached; }

    // The scheduler's operations so far.
    int64_t Operations(const Cell& cell) {
        const detail::ScopedContext context(jobs);
        const detail::Runtime& runtime = context->GetRuntime();
        const uint64_t counted = runtime.Sum(detail::Count::Submitted) + runtime.Sum(detail::Count::Chunks);
        if (!IsRepeatable(cell)) return static_cast<int64_t>(counted);
        return calls + static_cast<int64_t>(counted + runtime.Sum(detail::Count::Parks) +
                                            runtime.Sum(detail::Count::EntriesLookedAt));
    }

    void ExpectLinear(const Cell& cell, const std::function<void(uint32_t size)>& work, uint32_t small) {
        int64_t costs[2];
        for (const int large : {0, 1}) {
            const int64_t before = Operations(cell);
            work(large != 0 ? 10 * small : small);
            costs[large] = Operations(cell) - before;
        }
        // Where two threads run jobs, an await may or may not find its job ended, and that changes the factor.
        // An automatic grain goes by the clock, so it may take anything from one range to a range for each step.
        EXPECT_LE(costs[1], IsRepeatable(cell) ? 13 * std::max<int64_t>(costs[0], small) : 120 * int64_t{small});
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
        // A job that is still queued when it is awaited may run on any thread.
        ExpectCompletes(cell, {[&] { EXPECT_LT(jobs.ThreadIndex(), jobs.ThreadCount()); }, 3, {JobTarget::Background}});
        PumpingThread render(jobs);
        ExpectCompletes(
            cell, {[&] { EXPECT_EQ(std::this_thread::get_id(), render.Id()); }, 3, {.thread = &render.Attached()}});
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
        if (cell.from == From::Attached || cell.from == From::Background) return "such a thread runs no unrelated job";
        if (cell.waiting == Waiting::Timed) return "a timed wait leaves new names to the workers";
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
        ExpectCompletes(cell, {.step = step, .count = 8, .oncePerChunk = true});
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
                EXPECT_EQ(ended.reason, "no disk");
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

TEST_P(Promises, ARunningChildSeesThatItsParentWasCancelledBeforeItStarted) {
    ForEachCell([&](const Cell& cell) {
        if (cell.way.lacks.prerequisite != nullptr) return cell.way.lacks.prerequisite;
        RunFrom(cell.from, [&] {
            JobCounter gate(jobs, 1);
            JobCounter started(jobs, 1);
            JobCounter cancelled(jobs, 1);
            const auto child = [&] {
                started.Signal();
                jobs.Wait(cancelled);
                EXPECT_TRUE(jobs.IsCancellationRequested());
            };
            const auto cancel = [&](JobHandle job) {
                jobs.Detach(jobs.ScheduleChild(job, "Child", std::cref(child)));
                jobs.Wait(started);
                EXPECT_TRUE(jobs.Cancel(job));
                cancelled.Signal();
                gate.Signal();
            };
            EXPECT_EQ(Run(cell, {[] { ADD_FAILURE(); }, 1, {}, gate}, cancel).result, WaitResult::Cancelled);
        });
        return cell.way.lacks.prerequisite;
    });
}

TEST_P(Promises, AStepEndsOnlyAfterItsChildrenAndFailsWithThem) {
    ForEachCell([&](const Cell& cell) {
        if (cell.way.lacks.children != nullptr) return cell.way.lacks.children;
        std::atomic<int> steps = 0;
        std::atomic<int> children = 0;
        const auto spawn = [&](auto child) {
            static_cast<void>(jobs.ScheduleChild(jobs.CurrentJob(), "Child", child, {.detached = true}));
        };
        const auto step = [&] {
            EXPECT_TRUE(steps++ == children || !cell.way.isChain);
            spawn([&] { ++children; });
        };
        RunFrom(cell.from, [&] {
            EXPECT_EQ(Run(cell, {step, 5}).result, WaitResult::Completed);
            EXPECT_EQ(children, 5);
            const auto failingStep = [&] {
                ++steps;
                spawn(Throw{"no disk"});
            };
            EXPECT_EQ(Run(cell, {failingStep, 2}).reason, "no disk");
            EXPECT_TRUE(steps == 6 || !cell.way.isChain);
        });
        return cell.way.lacks.children;
    });
}

TEST_P(Promises, DetachedJobsAllRunHoweverFarTheyExceedTheCapacity) {
    settings.jobCapacity = detail::SlotPool::kExactBelow;
    ForEachCell([&](const Cell& cell) -> const char* {
        if (cell.waiting != Waiting::InPlace || cell.from != From::Job) return "the pool is the same for every wait";
        Restart();
        const uint32_t count = 2 * detail::ScopedContext(jobs)->Store().Slots().Size();
        JobCounter gate(jobs, 1);
        JobCounter done(jobs, 2 * count);
        const auto signal = [&] { done.Signal(); };
        const auto step = [&] {
            for (uint32_t i = 0; i < count; ++i) jobs.Detach(jobs.ScheduleAfter({gate}, "Later", signal));
            for (uint32_t i = 0; i < count; ++i)
                static_cast<void>(jobs.ScheduleAfter({gate}, "At once", signal, {.detached = true}));
        };
        ExpectCompletes(cell, {step});
        gate.Signal();
        EXPECT_EQ(jobs.GetStatistics().rejectedJobs, 0U);
        if (!HasFailure()) jobs.Wait(done);
        return nullptr;
    });
}

TEST_P(Promises, AChildThatCannotBeAcceptedFailsItsParent) {
    settings.jobCapacity = 64;
    settings.onPoolFull = [](std::string_view, uint32_t) {};
    Restart();
    ForEachCell([&](const Cell& cell) {
        if (cell.way.lacks.children != nullptr) return cell.way.lacks.children;
        const auto step = [&] {
            std::vector<JobCounter> fillers;
            while (fillers.emplace_back(jobs, 1).IsValid()) {
            }
            // Another job of the way may end just now, and so make room.
            while (jobs.ScheduleChild(jobs.CurrentJob(), "Child", [] {}, {.detached = true}).IsValid())
                fillers.emplace_back(jobs, 1);
        };
        JobCounter allScheduled(jobs, 1);
        const Request request{[&] {
            jobs.Wait(allScheduled);
            step();
        }};
        RunFrom(cell.from, [&] {
            const Cell direct{cell.way, cell.waiting == Waiting::Queued ? Waiting::InPlace : cell.waiting, cell.from};
            EXPECT_THAT(Run(direct, request, [&](JobHandle) { allScheduled.Signal(); }).reason,
                        testing::HasSubstr("refused"));
        });
        return cell.way.lacks.children;
    });
}

TEST_P(Promises, WorkFinishesWithFewerStacksThanWaitingSteps) {
    settings.maxStacks = 2;
    settings.onStackLimit = [] {};
    Restart();
    ForEachCell([&](const Cell& cell) {
        JobMutex mutex(jobs);
        int total = 0;
        const auto step = [&] {
            const std::lock_guard held(mutex);
            const ScopedJob first(jobs, jobs.Schedule("First", Nothing));
            ScopedJob(jobs, jobs.ScheduleAfter({first.Handle()}, "Second", [&] { ++total; })).Wait();
        };
        ExpectCompletes(cell, {step, 8});
        EXPECT_EQ(total, 8);
        return nullptr;
    });
}

// An unrelated job that took the isolated thread's lock would deadlock on any thread that one of the steps needs.
TEST_P(Promises, NoUnrelatedJobStartsOnAThreadThatIsolatedWorkNeeds) {
    ForEachCell([&](const Cell& cell) {
        std::vector<std::atomic<int>> users(jobs.ThreadCount());
        JobCounter intruders(jobs, 1);
        const auto intruder = [&] {
            EXPECT_EQ(users[jobs.ThreadIndex()], 0);
            intruders.Signal();
        };
        const auto step = [&] {
            ++users[jobs.ThreadIndex()];
            const ScopedJob first(jobs, jobs.Schedule("First", [] { std::this_thread::yield(); }));
            ScopedJob second(jobs, jobs.ScheduleAfter({first.Handle()}, "Second", Nothing));
            for (const JobPriority priority : {JobPriority::High, JobPriority::Normal}) {
                intruders.Add();
                Spawn(intruder, {.priority = priority});
            }
            second.Wait();
            --users[jobs.ThreadIndex()];
        };
        RunFrom(cell.from, [&] {
            const IsolationScope isolated(jobs);
            if (cell.from != From::Outside) ++users[jobs.ThreadIndex()];
            EXPECT_EQ(Run(cell, {step, 6}).result, WaitResult::Completed);
            if (cell.from != From::Outside) --users[jobs.ThreadIndex()];
        });
        intruders.Signal();
        jobs.Wait(intruders);
        return nullptr;
    });
}

TEST_P(Promises, AHangReportNamesTheWorkAndWhatItWaitsFor) {
    ForEachCell([&](const Cell& cell) {
        JobCounter gate(jobs, 1, "Forgotten");
        const std::string chain = '"' + std::string(cell.way.jobName) + '"';
        std::thread reader([&] {
            SpinUntil([&] { return jobs.DescribeWaits().find("the counter \"Forgotten\"") != std::string::npos; });
            // That report may have missed jobs that moved while it was made.
            EXPECT_THAT(jobs.DescribeWaits(), testing::HasSubstr(chain));
            gate.Signal();
        });
        ExpectCompletes(cell, {[&] { jobs.Wait(gate); }});
        reader.join();
        return nullptr;
    });
}

// Or stallTimeout would report a healthy program.
TEST_P(Promises, EachStepCountsAsProgress) {
    ForEachCell([&](const Cell& cell) {
        std::vector<uint64_t> lastSeen(jobs.ThreadCount());
        const auto step = [&] {
            const uint64_t progress = detail::ScopedContext(jobs)->GetRuntime().Progress();
            EXPECT_NE(std::exchange(lastSeen[jobs.ThreadIndex()], progress), progress) << cell.way.name;
        };
        ExpectCompletes(cell, {.step = step, .count = 4, .oncePerChunk = true});
        return nullptr;
    });
}

TEST_P(Promises, DrainFinishesEverythingAndCancelPendingLeavesNothing) {
    ForEachCell([&](const Cell& cell) -> const char* {
        if (cell.waiting > Waiting::InPlace) return "Shutdown is the only wait";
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
        ExpectLinear(cell, [&](uint32_t size) { ExpectCompletes(cell, {Nothing, size}); }, small);
        return nullptr;
    });
}

TEST_P(Promises, VeryDeepWorkCostsInProportion) {
    ForEachCell([&](const Cell& cell) {
        const std::function<void(uint32_t)> descend = [&](uint32_t depth) {
            if (depth == 0) return;
            EXPECT_EQ(Run(cell, {[&] { descend(depth - 1); }}).result, WaitResult::Completed);
        };
        ExpectLinear(cell, [&](uint32_t depth) { RunFrom(cell.from, [&] { descend(depth); }); }, Scaled(12, 3));
        return nullptr;
    });
}

}  // namespace
}  // namespace chika::jobs::test
