#include "counting_allocator.hpp"
#include "support.hpp"

#include <chika/jobs/fence.hpp>
#include <chika/jobs/job_graph.hpp>
#include <chika/jobs/task.hpp>

// The sanitizers have a malloc of their own.
#if defined(__GLIBC__) && !defined(CHIKA_SLOW_BUILD)
#define CHIKA_COUNTS_MALLOC
#include <malloc.h>

namespace {
std::atomic<int> g_mallocCalls = 0;

void* Counted(void* memory) {
    if (!chika::jobs::test::CountingAllocator::isInside) ++g_mallocCalls;
    return memory;
}
}  // namespace

extern "C" {
void* __libc_malloc(size_t bytes);
void* __libc_memalign(size_t alignment, size_t bytes);

// Every operator new ends in one of these two.
void* malloc(size_t size) noexcept {
    return Counted(__libc_malloc(size));
}
void* aligned_alloc(size_t alignment, size_t size) noexcept {
    return Counted(__libc_memalign(alignment, size));
}
}
#endif

namespace chika::jobs::test {
namespace {

Task<int> One(JobSystem& jobs) {
    co_await ResumeOnWorker();
    ScopedJob job(jobs, jobs.Schedule("Awaited", Nothing));
    co_await job;
    co_return 1;
}

Task<int> Two(JobSystem& jobs) {
    const auto [first, second] = co_await WhenAll(One(jobs), One(jobs));
    co_return first + second;
}

// A frame of every kind of work. Each piece either gives its right result or says that it failed.
class Frames {
public:
    explicit Frames(JobSystem& jobs) : m_jobs(jobs) {
        const JobGraph::Node last = m_graph.Add("Last", [this] { ++m_ran; }, {JobTarget::MainThread});
        for (int i = 0; i < 9; ++i) m_graph.AddDependency(m_graph.Add("Node", [this] { ++m_ran; }), last);
    }

    // Gives how many pieces failed.
    int Run() {
        m_failed = 0;
        const auto count = [this] { ++m_ran; };
        const auto countItems = [this](ParallelForRange range) { m_ran += static_cast<int>(range.end - range.begin); };
        for (const JobPriority priority : {JobPriority::High, JobPriority::Normal, JobPriority::Low}) {
            JobCounter gate(m_jobs, 1);
            const JobHandle dependent = m_jobs.ScheduleAfter({gate}, "Dependent", count, {.priority = priority});
            gate.Signal();
            Check(dependent, 1, priority == JobPriority::Normal);
            Check(ParallelFor(m_jobs, 100, 1, "Loop", countItems, {.priority = priority}), 100);
        }
        Check(m_graph.Run(m_jobs), 10);
        ParallelInvoke(m_jobs, "Invoke", count, count);
        ParallelForAndWait(m_jobs, 10, "Blocks", countItems, {JobTarget::WorkerOnly});
        RunFences();
        EXPECT_EQ(m_ran.exchange(0), 15);
        EXPECT_EQ(ParallelReduce(m_jobs, 9, 1, "Reduce", 0, [](ParallelForRange) { return 1; }, std::plus()), 9);

        const JobResult<int> sum = TrySyncWait(m_jobs, Two(m_jobs));
        EXPECT_TRUE(sum ? *sum == 2 : sum == WaitResult::Failed && !sum.Reason().empty());
        ScopedJob fails(m_jobs, m_jobs.Schedule("Fails", [this] {
            m_jobs.FailCurrentJob("a reason too long to be a short string");
        }));
        EXPECT_EQ(fails.TryWait(), WaitResult::Failed);
        return m_failed + (sum ? 0 : 1);
    }

private:
    void Check(JobHandle job, int runs, bool isolated = false) {
        if (job.IsValid()) {
            // An isolated wait that cannot remember what it needs gives up.
            if (isolated) m_failed += m_jobs.TryWaitIsolated(job) == WaitResult::Completed ? 0 : 1;
            EXPECT_EQ(ScopedJob(m_jobs, job).TryWait(), WaitResult::Completed);
        }
        m_failed += job.IsValid() ? 0 : 1;
        EXPECT_EQ(m_ran.exchange(0), job.IsValid() ? runs : 0);
    }

    void RunFences() {
        const auto count = [](std::atomic<int>* ran) { ++*ran; };
        JobFence before[2];
        JobFence after;
        for (JobFence& fence : before) ScheduleJob(fence, count, &m_ran);
        ScheduleJobMultipleDependencies(after, count, &m_ran, before, 2);
        SyncFence(after);
    }

    JobSystem& m_jobs;
    JobGraph m_graph;
    std::atomic<int> m_ran = 0;
    int m_failed = 0;
};

class Memory : protected CountingAllocator, public AtEachCount {
protected:
    Memory() { SetDefaultJobSystem(jobs); }
};
INSTANTIATE_TEST_SUITE_P(Workers, Memory, testing::Values(0, 1, 4), testing::PrintToStringParamName());

TEST_P(Memory, AWarmFrameUsesOnlyTheAllocator) {
#ifdef CHIKA_COUNTS_MALLOC
    Start(GetParam());
    Frames frames(jobs);
    EXPECT_EQ(frames.Run(), 0);
    const int before = g_mallocCalls;
    const int64_t callsBefore = calls;
    int failed = 0;
    for (int frame = 0; frame < 200; ++frame) failed += frames.Run();
    EXPECT_EQ(g_mallocCalls - before, 0);
    EXPECT_EQ(failed, 0);
    EXPECT_GT(calls, callsBefore);
    EXPECT_GT(before, 0);
#else
    GTEST_SKIP() << "malloc cannot be counted in this build";
#endif
}

TEST_P(Memory, ASystemsOwnAllocatorServesItInPlaceOfTheDefault) {
    const JobAllocator own = GetDefaultAllocator();
    const CountingAllocator otherDefault;
    Start(GetParam(), {.allocator = own});
    EXPECT_EQ(ParallelReduce(jobs, 9, 1, "Reduce", 0, [](ParallelForRange) { return 1; }, std::plus()), 9);
    EXPECT_GT(bytesHeld, 0);
    EXPECT_EQ(otherDefault.calls, 0);
}

TEST_P(Memory, RefusingAnyOneAllocationOrAllFromThereOnIsAnOrdinaryFailure) {
    testing::internal::CaptureStderr();
    int failures = 0;
    for (const bool staysRefused : {false, true}) {
        for (int64_t refused = 0;; ++refused) {
            calls = 0;
            firstRefused = refused;
            lastRefused = staysRefused ? INT64_MAX : refused;
            if (jobs.Initialize({.workerCount = GetParam()})) {
                failures += Frames(jobs).Run();
                jobs.Shutdown();
            } else {
                ++failures;
            }
            ASSERT_EQ(bytesHeld, 0) << refused;
            if (calls <= refused) break;
        }
    }
    EXPECT_GT(failures, 20);
    EXPECT_THAT(testing::internal::GetCapturedStderr(),
                testing::HasSubstr("Initialize failed: memory for it was refused"));
}

TEST_P(Memory, DependentsThatWereCancelledOrRefusedLeaveNothingBehind) {
    Start(GetParam(), {}, {.leastDeadEdgesToSweep = 100});
    JobCounter levelEnds(jobs, 1);
    bool survivorRan = false;
    const JobHandle survivor = jobs.ScheduleAfter({levelEnds}, "Survivor", [&] { survivorRan = true; });
    const int64_t before = bytesHeld;
    for (int i = 0; i < 20'000; ++i) {
        const JobHandle job = jobs.ScheduleAfter({levelEnds}, "OnLevelEnd", Nothing);
        ASSERT_TRUE(jobs.Cancel(job) && jobs.Release(job));
        ASSERT_FALSE(jobs.ScheduleAfter({levelEnds, job}, "Stale", Nothing).IsValid());
    }
    EXPECT_LT(bytesHeld - before, 40'000);  // a byte for each
    levelEnds.Signal();
    Finish(survivor);
    EXPECT_TRUE(survivorRan);
}

}  // namespace
}  // namespace chika::jobs::test
