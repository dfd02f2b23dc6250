// A program against every released name of chika::jobs. Add to it; a change to what is here breaks users' code.
#include <gtest/gtest.h>

#include <chika/jobs.hpp>
#include <chika/jobs/fence.hpp>
#include <chika/jobs/job_graph.hpp>
#include <chika/jobs/task.hpp>

namespace released_jobs {
namespace {

using namespace chika::jobs;

template <class... Enum>
constexpr bool CountFromZero(Enum... values) {
    int next = 0;
    return ((static_cast<int>(values) == next++) && ...);
}

static_assert(CountFromZero(JobState::Free, JobState::Created, JobState::Queued, JobState::Running, JobState::Completed,
                            JobState::Failed, JobState::Cancelled));
static_assert(CountFromZero(JobTarget::AnyWorker, JobTarget::MainThread, JobTarget::WorkerOnly));
static_assert(CountFromZero(JobPriority::High, JobPriority::Normal, JobPriority::Low, kInheritPriority));
static_assert(CountFromZero(JobFailurePolicy::Cancel, JobFailurePolicy::Propagate, JobFailurePolicy::RunAnyway));
static_assert(CountFromZero(JobShutdownPolicy::Drain, JobShutdownPolicy::CancelPending));
static_assert(std::derived_from<InvalidJobHandleError, std::runtime_error> &&
              std::derived_from<JobCancelledError, std::runtime_error> &&
              std::derived_from<JobRefusedError, std::runtime_error> &&
              std::derived_from<JobUsageError, std::logic_error>);
static_assert(kMaximumWorkerCount >= 1024 && kMaximumJobCapacity >= 1U << 26 && kMinimumStackSize <= 16 << 10 &&
              kMaximumStackSize >= 1 << 30 && SmallJobFunction::kCapacity >= 48 &&
              JobCounter::kMaximumCount >= (1U << 26) - 1);
static_assert(ChunkCount(5, 2) == 3 && !JobHandle{.index = 0, .generation = 0}.IsValid());

constexpr JobOptions kOptions{.target = JobTarget::AnyWorker,
                              .failurePolicy = JobFailurePolicy::Cancel,
                              .priority = JobPriority::Normal,
                              .detached = false};

class ReleasedJobs : public testing::Test {
protected:
    void SetUp() override {
        JobSystemCreateInfo info{.workerCount = kAutoWorkerCount,
                                 .jobCapacity = 64,
                                 .stackSize = 1 << 18,
                                 .maxStacks = 16,
                                 .maxLowPriorityWorkers = 1,
                                 .pinWorkers = false,
                                 .threadName = "Worker",
                                 .measureTimes = true,
                                 .onWorkerStart = [](uint32_t) {},
                                 .onWorkerExit = [](uint32_t) {},
                                 .onUnhandledFailure = [](std::string_view, const std::exception_ptr&) {},
                                 .onPoolFull = [](std::string_view, uint32_t) {},
                                 .onStackLimit = [] {}};
        info.workerCount = 0;
        ASSERT_TRUE(m_jobs.Initialize(info));
    }

    int m_runs = 0;
    JobSystem m_jobs;
};

TEST_F(ReleasedJobs, Scheduling) {
    const auto run = [this] { ++m_runs; };
    const auto desc = [&] {
        return JobDesc{.function = run,
                       .nameId = InternName("Job"),
                       .target = JobTarget::AnyWorker,
                       .failurePolicy = JobFailurePolicy::Cancel,
                       .priority = kInheritPriority};
    };
    const JobHandle a = m_jobs.Schedule(desc());
    const JobHandle b = m_jobs.Schedule(std::string("Job"), run, JobTarget::MainThread);
    const JobHandle c = m_jobs.Schedule(JobName(InternName("Job")), run, kOptions);
    const std::vector<JobHandle> handles = {m_jobs.ScheduleAfter({a, b}, desc()),
                                            m_jobs.ScheduleAfter(std::span(&c, 1), std::string_view("Job"), run,
                                                                 JobFailurePolicy::RunAnyway, JobTarget::WorkerOnly),
                                            m_jobs.ScheduleAfter(Prerequisites(&c, 1), "Job", run, kOptions),
                                            m_jobs.ScheduleChild(a, desc()),
                                            m_jobs.ScheduleChild(a, "Job", run, JobTarget::AnyWorker),
                                            m_jobs.ScheduleChild(a, "Job", run, kOptions)};
    EXPECT_TRUE(m_jobs.Cancel(m_jobs.ScheduleAfter(handles, "Job", run)));
    EXPECT_EQ(m_jobs.PumpMainThreadJobs(1), 1U);
    m_jobs.WaitIsolated(m_jobs.Schedule("Job", run));
    m_jobs.Wait(a);
    EXPECT_TRUE(m_jobs.IsComplete(a) && m_jobs.GetState(a) == JobState::Completed && m_jobs.Release(a) &&
                m_jobs.Detach(b));
    EXPECT_TRUE(m_jobs.IsInitialized() && m_jobs.IsAcceptingJobs() && m_jobs.IsMainThread());
    EXPECT_FALSE(m_jobs.CurrentJob().IsValid() || m_jobs.IsCancellationRequested());
    EXPECT_LT(m_jobs.GetWorkerCount(), AvailableCpuCount());
    m_jobs.Shutdown(JobShutdownPolicy::Drain);
    EXPECT_EQ(m_runs, 10);

    const JobSystemStatistics s = m_jobs.GetStatistics();
    EXPECT_EQ(s.submittedJobs, s.completedJobs + s.cancelledJobs);
    EXPECT_EQ(s.localPops + s.injectionPops + s.successfulSteals, 10U);
    EXPECT_EQ(s.failedJobs + s.rejectedJobs + s.executedChunks + s.activeWorkers + s.sleepingWorkers + s.queuedJobs,
              0U);
    EXPECT_GT(s.parkedWaits + s.queueWaitNanoseconds + s.executionNanoseconds, 0U);
}

TEST_F(ReleasedJobs, LoopsAndScopes) {
    const auto size = [](ParallelForRange range) { return static_cast<int>(range.end - range.begin); };
    const auto add = [&](ParallelForRange range) { m_runs += size(range); };
    ScopedJob first(m_jobs, ParallelFor(m_jobs, 5, 2, "Loop", add, kOptions));
    ScopedJob second(m_jobs, ParallelFor(m_jobs, {first.Handle()}, 5, 2, "Loop", add, kOptions));
    first.Detach();
    second.Wait();
    EXPECT_TRUE(second.IsValid());
    EXPECT_EQ(ParallelReduce(m_jobs, 5, 2, "Sum", m_runs, size, std::plus(), kOptions), 15);
    const auto index = [](ParallelForRange range, std::vector<uint32_t>& out) { out.push_back(range.chunkIndex); };
    EXPECT_EQ(ParallelCollect<uint32_t>(m_jobs, 3, 2, "List", index, kOptions), MergeChunks<uint32_t>({{0}, {1}}));
}

TEST_F(ReleasedJobs, CountersGraphsAndFunctions) {
    SmallJobFunction function([this] { ++m_runs; });
    function();
    function.Reset();
    EXPECT_FALSE(function);

    JobCounter counter(m_jobs, 1, "Counter");
    JobGraph graph;
    const JobGraph::Node first = graph.Add("First", [this] { m_runs += 2; }, kOptions);
    graph.AddDependency(first, graph.Add("Second", [this] { m_runs *= 2; }));
    graph.Compile();
    const JobHandle run = graph.Run(m_jobs, {counter, counter.Handle()}, "Graph", kOptions);
    EXPECT_TRUE(counter.IsValid() && counter.Add(1) && counter.Signal(2));
    m_jobs.Wait(run);
    EXPECT_EQ(m_runs, 6);
    EXPECT_LT(first.index, graph.Size());
}

TEST_F(ReleasedJobs, Fences) {
    SetDefaultJobSystem(nullptr);
    SetDefaultJobSystem(m_jobs);
    EXPECT_EQ(GetDefaultJobSystem(), &m_jobs);
    JobFunc* count = [](void* runs) { ++*static_cast<int*>(runs); };
    JobFence fences[2];
    JobFence last;
    ScheduleJob(fences[0], count, &m_runs, JobPriority::High);
    ScheduleJob(fences[0], count, &m_runs, 1, JobPriority::High);
    ScheduleJobDepends(fences[1], count, &m_runs, fences[0], JobPriority::High);
    ScheduleJobMultipleDependencies(last, count, &m_runs, fences, 2, JobPriority::High);
    EXPECT_TRUE(last.Handle().IsValid());
    SyncFence(last);
    EXPECT_TRUE(last.IsDone());
    EXPECT_EQ(m_runs, 4);
}

Task<int> One() {
    co_await ResumeOnMainThread();
    co_await ResumeOnWorker();
    co_return 1;
}

Task<size_t> Four(JobHandle job) {
    co_await job;
    co_await WhenAll(job, job);
    co_await WhenAll(std::span<const JobHandle>(&job, 1));
    std::vector<Task<int>> tasks;
    tasks.push_back(One());
    const std::vector<int> values = co_await WhenAll(std::move(tasks));
    const auto [a, b] = co_await WhenAll(One(), One());
    co_return values.size() + a + b + co_await One();
}

TEST_F(ReleasedJobs, Tasks) {
    StartedTask<int> one = StartTask(m_jobs, One(), "One", kOptions);
    EXPECT_EQ(SyncWait(m_jobs, Four(one.Handle()), "Four", kOptions), 4U);
    EXPECT_TRUE(one.IsValid());
    EXPECT_EQ(one.Get(), 1);
    StartTask(m_jobs, One()).Detach();
}

}  // namespace
}  // namespace released_jobs
