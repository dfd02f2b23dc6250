#include <fmt/format.h>

#include "program.hpp"
#include "results/results_json.hpp"
#include "scenario/scenario_file.hpp"
#include "scenario/writer.hpp"

namespace chika::bench {
namespace {

class Shards : public Program {
protected:
    void SetUp() override {
        WriteFile(m_folder / "s.json", R"({"parameters": {"grain": [2, 16], "cost": ["1ns", "2ns"]},
            "steps": [{"type": "parallelFor", "count": 32, "grain": "$grain", "work": "$cost"}]})");
    }

    Ran RunShard(int index, int count) const {
        return Bench(fmt::format("run s.json --repetitions 1 --shard {0}/{1} --out {0}.json", index, count));
    }

    std::vector<std::string> PointsIn(const std::string& file) const {
        std::vector<std::string> points;
        for (const Case& measured : ReadResults(ReadFile(m_folder / file), file).cases) {
            points.push_back(Describe(measured.parameters));
        }
        return points;
    }
};

TEST_F(Shards, KeepGrainsTogetherAndMergeIntoTheWholeSweep) {
    ASSERT_EQ(RunShard(1, 2).status + RunShard(2, 2).status, 0);
    EXPECT_THAT(PointsIn("2.json"), ElementsAre("grain=2 cost=2ns", "grain=16 cost=2ns"));
    EXPECT_EQ(Bench("report 2.json 1.json --out all.json").status, 0);
    EXPECT_THAT(PointsIn("all.json"),
                ElementsAre("grain=2 cost=1ns", "grain=2 cost=2ns", "grain=16 cost=1ns", "grain=16 cost=2ns"));
    EXPECT_THAT(Bench("report 1.json").err, HasSubstr("of its 2 shards, 2 is missing"));
    EXPECT_THAT(Bench("report 1.json all.json").err, HasSubstr("both hold the case"));
}

TEST_F(Shards, SplitGrainsOnlyToFillThemAllAndSaySo) {
    EXPECT_THAT(RunShard(3, 4).err, HasSubstr("identical machines"));
    EXPECT_THAT(PointsIn("3.json"), ElementsAre("grain=16 cost=1ns"));
    EXPECT_EQ(RunShard(5, 5).status, 0);
    EXPECT_THAT(PointsIn("5.json"), IsEmpty());
    EXPECT_EQ(RunShard(0, 2).status, 2);
    EXPECT_EQ(RunShard(3, 2).status, 2);
}

class Expectations : public Program {
protected:
    static std::string Expecting(const std::string& expect, const std::string& more = R"("frames": 2,)") {
        return fmt::format(R"({{{} "expect": {}, "steps": [{{"type": "job", "work": "10us", "fail": true}}]}})", more,
                           expect);
    }

    Ran RunExpecting(const std::string& expect) const {
        WriteFile(m_folder / "s.json", Expecting(expect));
        return Bench("run s.json --threads 1,2 --repetitions 1 --out r.json");
    }
};

TEST_F(Expectations, ThatHoldLetTheRunPass) {
    EXPECT_EQ(RunExpecting(R"({"minSpeedup": 0, "maxFrameP99": "1000s", "maxFailedJobs": 2})").status, 0);
}

TEST_F(Expectations, EachThatIsMissedIsNamedForTheMostThreads) {
    const Ran ran = RunExpecting(R"({"minSpeedup": 1e9, "maxTime": "1ns", "maxFrameP99": "1ns", "maxFailedJobs": 0})");
    EXPECT_EQ(ran.status, 1);
    EXPECT_THAT(ran.out, HasSubstr("2 threads: FAILED: expected maxFailedJobs 0, measured 2"));
    const Results results = ReadResults(ReadFile(m_folder / "r.json"), "r.json");
    EXPECT_THAT(results.cases.at(0).unmet, IsEmpty());
    EXPECT_EQ(results.cases.at(1).unmet.size(), 4u);
}

TEST_F(Expectations, ThatCannotBeMeantAreRefused) {
    const auto refusal = [](const std::string& text) { return RefusalOf([&] { ReadScenario(text); }); };
    EXPECT_THAT(refusal(Expecting(R"({"minSpeedpu": 1})")), HasSubstr("did you mean 'minSpeedup'"));
    EXPECT_THAT(refusal(Expecting(R"({"maxFrameP99": 16})")), HasSubstr("needs a unit"));
    EXPECT_THAT(refusal(Expecting(R"({"minEfficiency": 80})")), HasSubstr("0.8"));
    EXPECT_THAT(refusal(Expecting(R"({"maxFrame": "1ms"})", "")), HasSubstr("\"frames\""));
}

TEST_F(Expectations, AreWrittenAsTheyAreRead) {
    const Scenario scenario = ReadScenario(Expecting(R"({"min_speedup": 1.5, "maxCpu": "2 ms"})"));
    EXPECT_THAT(ReadScenario(WriteScenario(scenario)).expectations,
                ElementsAre(Expectation{Limit::MinSpeedup, 1.5}, Expectation{Limit::MaxCpu, 2e6}));
}

}  // namespace
}  // namespace chika::bench
