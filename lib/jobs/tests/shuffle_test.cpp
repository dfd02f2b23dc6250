#include "support.hpp"

#include <chika/jobs/job_graph.hpp>

#include <set>

namespace chika::jobs::test {
namespace {

class Shuffled : public JobsTest {
protected:
    // The orders that `work` writes with no workers, for the seeds from 1.
    std::vector<std::string> Orders(const std::function<void()>& work) {
        std::vector<std::string> orders;
        for (uint64_t seed = 1; seed <= 20; ++seed) {
            Start(0, {.shuffleSeed = seed});
            work();
            jobs.Shutdown();
            orders.push_back(std::exchange(order, {}));
        }
        return orders;
    }

    auto Note(char letter) {
        return [this, letter] { order += letter; };
    }

    std::string order;
};

TEST_F(Shuffled, AMissingDependencyShowsWhicheverJobIsWaitedForFirst) {
    for (const bool writerFirst : {true, false}) {
        const auto frame = [&] {
            const JobHandle write = jobs.Schedule("Move", Note('w'));
            const JobHandle read = jobs.Schedule("Cull", Note('r'));
            Finish({writerFirst ? write : read, writerFirst ? read : write});
        };
        EXPECT_THAT(Orders(frame), testing::IsSupersetOf({"wr", "rw"}));
    }
}

TEST_F(Shuffled, ChunksNodesAndPartsAreShuffledAndASeedRepeats) {
    JobGraph graph;
    for (const char letter : {'a', 'b', 'c'}) graph.Add("Node", Note(letter));
    const std::function<void()> ways[] = {
        [&] { Finish(ParallelFor(jobs, 3, 1, "Loop", [&](ParallelForRange range) { order += "abc"[range.begin]; })); },
        [&] { Finish(graph.Run(jobs)); },
        [&] { ParallelInvoke(jobs, "Parts", Note('a'), Note('b'), Note('c')); },
    };
    for (const auto& way : ways) {
        const std::vector<std::string> orders = Orders(way);
        EXPECT_THAT(orders, testing::Each(testing::UnorderedElementsAre('a', 'b', 'c')));
        EXPECT_GE(std::set(orders.begin(), orders.end()).size(), 4U);
        EXPECT_EQ(Orders(way), orders);
    }
}

TEST_F(Shuffled, DependenciesAndPrioritiesStillHold) {
    const auto work = [&] {
        Spawn(Note('l'), {.priority = JobPriority::Low});
        const JobHandle first = jobs.Schedule("First", Note('a'));
        Spawn(Note('1'), {.priority = JobPriority::High});
        Spawn(Note('2'), {.priority = JobPriority::High});
        Finish({jobs.ScheduleAfter({first}, "Second", Note('b')), first});
    };
    EXPECT_THAT(Orders(work), testing::Each("21abl"));
}

TEST_P(AtEachCount, ShuffledWorkGivesTheSameResults) {
    Start(GetParam(), {.shuffleSeed = 7});
    EXPECT_EQ(Fibonacci(jobs, 10), 55);
    const auto text = [](ParallelForRange range) {
        return std::to_string(range.begin) + "-" + std::to_string(range.end) + " ";
    };
    EXPECT_EQ(ParallelReduce(jobs, 11, 3, "Text", std::string(), text, std::plus()), "0-3 3-6 6-9 9-11 ");
}

}  // namespace
}  // namespace chika::jobs::test
