// The longest path starts first. One thread runs everything here, so the order is the scheduler's choice alone.
#include "support.hpp"

#include <chika/jobs/job_graph.hpp>

namespace chika::jobs::test {
namespace {

// Three chains follow one input job. The letter of the first job to start tells which chain was thought the longest.
class Ranking : public JobsTest {
protected:
    static constexpr int kChains = 3;
    static constexpr int kLinks = 3;

    void SetUp() override { Start(1); }

    // Only the last link of a chain differs, so the rank must come from what follows a job.
    auto Link(int chain, int link) {
        return [this, chain, link] {
            if (link == 0) order += static_cast<char>('a' + chain);
            // The first runs of one link are slow, as they are with cold caches. That must not count against it later.
            if (chain == 0 && link == 0 && ++firstLinkRuns <= 4) LongWork();
            WorkFor(std::chrono::microseconds(link == kLinks - 1 && chain == longest ? 5000 : 30));
        };
    }

    int longest = 0;
    int firstLinkRuns = 0;
    std::string order;
};

// AnyWorker jobs and WorkerOnly jobs are ranked in separate queues, so each target is tested. With AnyWorker, the
// worker is kept occupied, so that the main thread runs every job.
class RankingByTarget : public Ranking, public testing::WithParamInterface<JobTarget> {
protected:
    void SetUp() override {
        Ranking::SetUp();
        if (GetParam() != JobTarget::WorkerOnly) occupier = OccupyWorker(gate);
    }
    void TearDown() override {
        gate.CountDown();
        if (occupier.IsValid()) Finish(occupier);
        Ranking::TearDown();
    }

    static std::string NameOf(int chain, int link) { return "Link " + std::to_string(10 * chain + link); }

    JobHandle ScheduleFrame(JobHandle start) {
        // The input ends on the thread that runs the chains, so all three are ready before it takes one.
        const JobHandle input = jobs.ScheduleAfter({start}, "Input", Nothing, options);
        std::vector<JobHandle> ends;
        for (int chain = 0; chain < kChains; ++chain) {
            JobHandle last = input;
            for (int link = 0; link < kLinks; ++link) {
                const JobHandle next = jobs.ScheduleAfter({last}, NameOf(chain, link), Link(chain, link), options);
                if (link != 0) jobs.Detach(last);
                last = next;
            }
            ends.push_back(last);
        }
        const JobHandle frame = jobs.ScheduleAfter(ends, "End", Nothing);
        for (const JobHandle end : ends) jobs.Detach(end);
        jobs.Detach(input);
        return frame;
    }

    // A preempted job can mislead it for a few frames, so this asks for the right choice several times in a row.
    void ExpectFollows(const std::function<JobHandle(JobHandle)>& scheduleFrameAfter) {
        for (const int chain : {1, 0, 2}) {
            longest = chain;
            int inARow = 0;
            for (int frame = 0; frame < 300 && inARow < 5; ++frame) {
                order.clear();
                // The frame starts only once the main thread waits for it. Otherwise the scheduler could take a slow
                // link for a long job that nobody waits for, and run that link after all the others.
                const JobHandle start = jobs.Schedule("Start", Nothing, JobTarget::MainThread);
                Finish(scheduleFrameAfter(start));
                Finish(start);
                inARow = order[0] == 'a' + chain ? inARow + 1 : 0;
            }
            EXPECT_EQ(inARow, 5) << "chain " << chain;
        }
    }

    const JobOptions options{.target = GetParam()};
    Latch gate;
    JobHandle occupier;
};

INSTANTIATE_TEST_SUITE_P(Targets, RankingByTarget, testing::Values(JobTarget::AnyWorker, JobTarget::WorkerOnly));

TEST_P(RankingByTarget, JobsWithHandlesFollowCostsThatChange) {
    ExpectFollows([&](JobHandle start) { return ScheduleFrame(start); });
}

TEST_P(RankingByTarget, AGraphFollowsCostsThatChangeEvenIfItsNodesShareAName) {
    JobGraph graph;
    const JobGraph::Node input = graph.Add("Input", Nothing, options);
    for (int chain = 0; chain < kChains; ++chain) {
        JobGraph::Node last = input;
        for (int link = 0; link < kLinks; ++link) {
            const JobGraph::Node next = graph.Add("Link", Link(chain, link), options);
            graph.AddDependency(std::exchange(last, next), next);
        }
    }
    ExpectFollows([&](JobHandle start) { return graph.Run(jobs, {start}); });
}

TEST_F(Ranking, APriorityStillGoesBeforeALongerPath) {
    for (int frame = 0; frame < 5; ++frame) {
        order.clear();
        FinishWithoutHelp(jobs.Schedule("Root", [&] {
            const auto add = [&](const char* name, int chain, JobPriority priority) {
                const auto work = [this, chain] {
                    Link(chain, 0)();
                    Link(chain, kLinks - 1)();
                };
                jobs.Detach(jobs.ScheduleChild(jobs.CurrentJob(), name, work, {.priority = priority}));
            };
            add("Long and Low", 0, JobPriority::Low);
            add("Short and High", 1, JobPriority::High);
            add("Short", 2, JobPriority::Normal);
        }));
        EXPECT_EQ(order, "bca");
    }
}

}  // namespace
}  // namespace chika::jobs::test
