#include "support.hpp"

#include <chika/jobs/job_graph.hpp>

#include <map>

namespace chika::jobs::test {
namespace {

// Checks that the calls nest on each thread, as a profiler's zones must.
class ZoneChecker final : public JobObserver {
public:
    void OnJobBegin(const ObservedJob& job) override { Open(job, '+'); }
    void OnJobEnd(const ObservedJob& job) override { Close(job, '-'); }
    void OnPark(const ObservedJob& job) override { Close(job, '<'); }
    void OnResume(const ObservedJob& job) override { Open(job, '>'); }
    void OnStackEntered(uint32_t thread, uint64_t /*stack*/) override {
        const std::lock_guard lock(m_mutex);
        EXPECT_THAT(m_open[thread], testing::IsEmpty());
        ++switches;
    }
    void OnSleep(uint32_t /*thread*/) override { ++asleep; }
    void OnWake(uint32_t /*thread*/) override { --asleep; }

    std::string log;
    std::map<std::string, int> begun;
    int switches = 0;
    std::atomic<int> asleep = 0;

private:
    void Open(const ObservedJob& job, char sign) {
        const std::lock_guard lock(m_mutex);
        m_open[job.thread].push_back(job.handle);
        begun[std::string(job.name)] += sign == '+' ? 1 : 0;
        log += sign + std::string(job.name);
    }
    void Close(const ObservedJob& job, char sign) {
        const std::lock_guard lock(m_mutex);
        ASSERT_THAT(m_open[job.thread], testing::Not(testing::IsEmpty()));
        EXPECT_EQ(m_open[job.thread].back(), job.handle);
        m_open[job.thread].pop_back();
        log += sign + std::string(job.name);
    }

    std::mutex m_mutex;
    std::map<uint32_t, std::vector<JobHandle>> m_open;
};

TEST_F(JobsTest, AnObserverHearsOfEachJobOnAStackThatParks) {
    ZoneChecker zones;
    Start(0, {.observer = &zones});
    JobCounter gate(jobs, 1);
    Spawn([&] { gate.Signal(); });
    Finish(jobs.Schedule("A", [&] { Finish(jobs.Schedule("B", [&] { jobs.Wait(gate); })); }));
    EXPECT_EQ(zones.log, "+A+B<B<A+Spawned-Spawned>A>B-B-A");
    EXPECT_EQ(zones.switches, 2);
    jobs.Shutdown();
}

TEST_P(AtEachCount, AnObserverHearsOfEveryChunkNodePartAndSleep) {
    ZoneChecker zones;
    Start(GetParam(), {.observer = &zones});
    JobGraph graph;
    graph.AddDependency(graph.Add("Node", Nothing), graph.Add("Node", [&] { Fibonacci(jobs, 6); }));
    Finish({graph.Run(jobs), ParallelFor(jobs, 500, 1, "Chunk", [](ParallelForRange) {})});
    ParallelInvoke(jobs, "Part", Nothing, Nothing, Nothing);
    SpinUntil([&] { return zones.asleep == static_cast<int>(GetParam()); });
    jobs.Shutdown();
    EXPECT_EQ(zones.asleep, 0);
    EXPECT_EQ(zones.begun,
              (std::map<std::string, int>{{"Chunk", 500}, {"Fib", 24}, {"Graph", 1}, {"Node", 2}, {"Part", 3}}));
}

TEST_P(Jobs, EachThreadHasAnIndexOfItsOwnThatAWaitKeeps) {
    std::vector<std::thread::id> owners(GetParam() + 1);
    Latch all(static_cast<int>(owners.size()));
    Finish(ParallelFor(jobs, owners.size(), 1, "Each", [&](ParallelForRange) {
        const uint32_t index = jobs.ThreadIndex();
        owners.at(index) = std::this_thread::get_id();
        all.ArriveAndWait();
        Finish(jobs.Schedule("Main", Nothing, JobTarget::MainThread));
        EXPECT_EQ(jobs.ThreadIndex(), index);
    }));
    EXPECT_EQ(owners[0], std::this_thread::get_id());
    EXPECT_THAT(owners, testing::Not(testing::Contains(std::thread::id())));
    OnAnotherThread([&] { EXPECT_EQ(jobs.ThreadIndex(), kNoThreadIndex); });
}

}  // namespace
}  // namespace chika::jobs::test
