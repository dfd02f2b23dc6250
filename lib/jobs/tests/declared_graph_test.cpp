// A graph whose edges follow from what its nodes read and write.
#include "support.hpp"

#include <chika/jobs/job_graph.hpp>

#include <array>
#include <random>

namespace chika::jobs::test {
namespace {

constexpr uint32_t kItems = 6;
using World = std::array<std::array<uint64_t, kItems>, 5>;

// A system whose result depends on the order of every pair of conflicting accesses.
struct System {
    std::vector<int> reads;
    std::vector<int> writes;
    uint64_t salt;

    void Update(World& world, uint32_t item) const {
        uint64_t value = salt;
        for (const int data : reads) value = value * 31 + world[data][item];
        for (const int data : writes) world[data][item] = world[data][item] * 33 + value;
    }
};

std::vector<std::string> NamesOf(const std::vector<int>& all) {
    std::vector<std::string> names;
    names.reserve(all.size());
    for (const int data : all) names.push_back("Data " + std::to_string(data));
    return names;
}

class Declared : public AtEachCount {};
INSTANTIATE_TEST_SUITE_P(Workers, Declared, testing::Values(0, 1, 2, 8, 64), testing::PrintToStringParamName());

TEST_P(Declared, RandomSystemsGiveTheResultOfASerialRun) {
    for (uint32_t seed = 0; seed < static_cast<uint32_t>(Scaled(12, 4)); ++seed) {
        Start(GetParam(), {.shuffleSeed = seed % 2 * seed});
        std::mt19937 random(seed);
        World world{};
        World expected{};
        std::vector<System> systems(1 + random() % 60);
        JobGraph graph;
        for (System& system : systems) {
            system.salt = random();
            while (random() % 3 != 0) system.reads.push_back(static_cast<int>(random() % world.size()));
            while (random() % 2 != 0) system.writes.push_back(static_cast<int>(random() % world.size()));
            const auto body = [&](ParallelForRange range) {
                for (uint32_t item = range.begin; item < range.end; ++item) system.Update(world, item);
            };
            const DataAccess reads = Reads(NamesOf(system.reads));
            const DataAccess writes = Writes(NamesOf(system.writes));
            switch (random() % 4) {
                case 0: graph.AddLoop("Loop", kItems, 1 + random() % 7, body, reads, writes); break;
                case 1: graph.AddLoop("Automatic", [] { return kItems; }, kAutoGrain, body, writes, reads); break;
                default:
                    graph.Add("Plain", [body] { body({0, kItems}); }, reads, writes,
                              {.target = static_cast<JobTarget>(random() % 4)});
            }
        }
        for (int run = 0; run < 4; ++run) {
            for (const System& system : systems) {
                for (uint32_t item = 0; item < kItems; ++item) system.Update(expected, item);
            }
            Finish(graph.Run(jobs));
            ASSERT_EQ(world, expected) << "seed " << seed;
        }
        jobs.Shutdown();
    }
}

TEST_P(Jobs, ALoopNodeAsksForItsCountAtEachRunAndFailsWithAChunk) {
    int64_t count = 0;
    std::atomic<uint32_t> items = 0;
    bool hasNextRun = false;
    JobGraph graph;
    const auto body = [&](ParallelForRange range) {
        items += range.end - range.begin;
        if (range.chunkIndex == 50) Throw{"too far"}();
    };
    graph.AddLoop("Move", [&] { return count; }, 10, body, Writes("Positions"));
    graph.Add("Cull", [&] { hasNextRun = true; }, Reads("Positions"));
    for (const int next : {0, -1, 7, 95}) {
        count = next;
        items = 0;
        Finish(graph.Run(jobs));
        EXPECT_EQ(items, static_cast<uint32_t>(std::max(next, 0)));
    }
    hasNextRun = false;
    count = 1000;
    EXPECT_EQ(Result(graph.Run(jobs)), "too far");
    count = int64_t{1} << 32;
    EXPECT_THAT(Result(graph.Run(jobs)), testing::HasSubstr("2^32"));
    EXPECT_FALSE(hasNextRun);
}

TEST_P(Jobs, AFailureSkipsANodeThatConflictsWithItEvenIfOneBetweenThemRunsAnyway) {
    int runs = 0;
    JobGraph graph;
    graph.Add("Fails", Throw{"no disk"}, Writes("A", "B"));
    graph.Add("Anyway", [&] { ++runs; }, Reads("A"), Writes("C"), {.failurePolicy = JobFailurePolicy::RunAnyway});
    graph.Add("Skipped", [] { ADD_FAILURE(); }, Reads("B", "C"));
    EXPECT_EQ(ScopedJob(jobs, graph.Run(jobs)).TryWait(), WaitResult::Failed);
    EXPECT_EQ(runs, 1);
}

// After some runs the nodes are known to be tiny, and so one job keeps several of them for itself.
TEST_P(Jobs, ATinyNodeThatWaitsFailsOrHasAChildHoldsUpNoSibling) {
    enum class Act { Nothing, Wait, Fail, Spawn } act = Act::Nothing;
    std::atomic<int> runs = 0;
    std::optional<JobCounter> others;
    std::atomic<bool> isFirst = false;
    const auto system = [&] {
        ++runs;
        if (act == Act::Nothing) return;
        if (!isFirst.exchange(false)) return static_cast<void>(others->Signal());
        if (act == Act::Fail) return static_cast<void>(jobs.FailCurrentJob("no disk"));
        if (act == Act::Wait) return jobs.Wait(*others);
        jobs.Detach(jobs.ScheduleChild(jobs.CurrentJob(), "Child", [&] { jobs.Wait(*others); }));
    };
    JobGraph graph;
    graph.Add("First", Nothing, Writes("Input"));
    for (int node = 0; node < 8; ++node) graph.Add("Tiny", system, Reads("Input"));
    for (const Act odd : {Act::Wait, Act::Fail, Act::Spawn}) {
        act = Act::Nothing;
        for (int run = 0; run < 100; ++run) Finish(graph.Run(jobs));
        act = odd;
        isFirst = true;
        runs = 0;
        others.emplace(jobs, 7);
        EXPECT_EQ(ScopedJob(jobs, graph.Run(jobs)).TryWait(),
                  odd == Act::Fail ? WaitResult::Failed : WaitResult::Completed);
        EXPECT_EQ(runs, 8);
    }
}

TEST(DeclaredGraph, TheDotHasOnlyTheEdgesThatConflictsNeedAndNamesStayText) {
    JobGraph graph;
    const auto steer = graph.Add("Steer", Nothing, Writes("Velocities", "Goals"));
    graph.Add("Move", Nothing, Reads("Velocities", "Goals"), Writes("Positions"));
    graph.Add("Sound", Nothing, Reads("Velocities"));
    graph.Add("Brake", Nothing, Reads("Velocities"), Writes("Velocities"));
    graph.AddDependency(steer, graph.Add("a \"b\" \\N &lt;\n", Nothing));
    EXPECT_EQ(graph.ToDot(), R"(digraph {
    node [shape=box];
    n0 [label="Steer"];
    n1 [label="Move"];
    n2 [label="Sound"];
    n3 [label="Brake"];
    n4 [label="a \"b\" \\N &amp;lt;\n"];
    n0 -> n1 [label="Velocities, Goals"];
    n0 -> n2 [label="Velocities"];
    n0 -> n4;
    n1 -> n3 [label="Velocities"];
    n2 -> n3 [label="Velocities"];
}
)");
}

}  // namespace
}  // namespace chika::jobs::test
