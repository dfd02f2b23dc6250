#include <fmt/format.h>

#include <set>

#include "measure/scenario_cases.hpp"
#include "results/merge.hpp"
#include "support/platform/interrupt.hpp"
#include "support/random.hpp"
#include "support/tests/testing.hpp"

namespace chika::bench {
namespace {

class Rounds : public testing::Test {
protected:
    // The serial engine takes 100 ns, and the others share that among their threads.
    static Response Pretend(const Request& request) {
        Response response;
        response.wallNs = response.cpuNs = {100.0 / request.threads, 100.0 / request.threads};
        return response;
    }

    Results Measure(const std::function<Response(const Request&)>& answer) {
        Results results;
        const auto ask = [&](const Request& request, double) { return answer(request); };
        MeasureInRounds(ScenarioCases(m_points, m_settings, ask), m_rounds, results);
        return results;
    }

    std::vector<Point> m_points{{std::make_shared<std::string>(), "a.json", "a", {}, {}, {}}};
    ScenarioSettings m_settings{{"chika"}, {2, 4}, 2, {}, {1.5, 3}};
    RoundSettings m_rounds{.rounds = 40};
};

TEST_F(Rounds, AreShuffledAndShareOneCalibration) {
    std::string order;
    const Results results = Measure([&](const Request& request) {
        EXPECT_EQ(request.calibration, m_settings.calibration);
        order += std::to_string(request.threads);
        return Pretend(request);
    });
    ASSERT_EQ(order.size(), 120U);
    std::set<std::string> rounds;
    for (size_t i = 0; i < order.size(); i += 3) rounds.insert(order.substr(i, 3));
    EXPECT_GT(rounds.size(), 1U);
    for (const std::string& round : rounds) EXPECT_THAT(round, testing::UnorderedElementsAre('1', '2', '4'));

    ASSERT_EQ(results.cases.size(), 2U);
    EXPECT_EQ(results.cases[1].Speedup(), 4);
    EXPECT_EQ(results.cases[1].wallNs.processes.at(79), 39U);
}

TEST_F(Rounds, OneFailedProcessFailsItsCaseAlone) {
    int turns = 0;
    const Results results = Measure([&](const Request& request) {
        if (request.threads == 4 && ++turns == 3) return Response::Without(ResponseStatus::Failed, "lost a task");
        return Pretend(request);
    });
    EXPECT_EQ(results.cases.at(0).status, CaseStatus::Ok);
    EXPECT_EQ(results.cases.at(1).status, CaseStatus::Failed);
    EXPECT_THAT(results.cases[1].wallNs.samples, IsEmpty());
    EXPECT_EQ(turns, 3);
}

TEST_F(Rounds, AnotherChecksumThanTheSerialOneFails) {
    const Results results = Measure([](const Request& request) {
        Response response = Pretend(request);
        if (request.threads == 2) response.work.checksum = "other";
        return response;
    });
    EXPECT_EQ(results.cases.at(0).status, CaseStatus::Failed);
}

TEST_F(Rounds, AnInterruptionKeepsWhatWasMeasured) {
    m_settings.engines.emplace_back("serial");
    int turns = 0;
    const Results results =
        Measure([&](const Request& request) { return ++turns > 2 ? throw Interrupted() : Pretend(request); });
    EXPECT_TRUE(results.interrupted);
    EXPECT_EQ(results.cases.size(), 2U);
}

TEST_F(Rounds, ATurnOnABusyMachineIsRepeatedAndTheLastAttemptStands) {
    int processes = 0;
    // The machine is busy during the second turn, and from the fourth on.
    m_rounds = {.rounds = 3,
                .machineIsFree = [&, looks = 0]() mutable { return processes == 6 ? looks++ > 0 : processes < 12; }};
    const Results results = Measure([&](const Request&) {
        Response response;
        const int turn = processes++ / 3 + 1;
        response.wallNs = {1.0 * turn};
        return response;
    });
    EXPECT_THAT(results.cases.at(0).wallNs.samples, ElementsAre(1, 3, 6));
    EXPECT_EQ(results.guard, (GuardCounts{.turns = 3, .busyTurns = 1, .discardedTurns = 3}));
}

TEST_F(Rounds, EndForAGroupThatHasEnough) {
    m_rounds.hasEnough = [](std::span<const Case> cases) { return cases[0].wallNs.samples.size() == 6; };
    EXPECT_EQ(Measure(Pretend).cases.at(1).wallNs.ProcessMedians().size(), 3U);
}

void ExpectSlowerRowsHaveLowerSpeedups(const Results& results) {
    for (const Case& a : results.cases) {
        if (a.engine == kSerialEngine) {
            EXPECT_EQ(a.Speedup(), 1);
        }
        for (const Case& b : results.cases) {
            if (a.amounts != b.amounts) {
                ASSERT_NE(a.serialNs, b.serialNs);
            } else if (a.TimeNs().Median() > b.TimeNs().Median()) {
                ASSERT_LT(a.Speedup(), b.Speedup()) << a.Label() << " and " << b.Label();
            }
        }
    }
}

// Every process takes a random time. The rows come from one run, and then from two shards.
TEST_F(Rounds, OfTwoRowsWithEqualWorkTheSlowerNeverHasTheHigherSpeedup) {
    const Point first = m_points.front();
    for (uint64_t seed = 0; seed < 100; ++seed) {
        SCOPED_TRACE(seed);
        Random random(seed);
        m_rounds.rounds = 1 + random.Below(3);
        m_settings.engines = {"chika", seed % 2 == 0 ? "serial" : "tbb"};
        const auto answer = [&](const Request& request) {
            Response response;
            (seed % 3 == 0 ? response.busyNs : response.cpuNs) = {1 + 1000 * random.Fraction()};
            response.wallNs = {1 + 1000 * random.Fraction()};
            response.amounts.emplace()[request.parameters[1].json == "0"] = 1000;
            return response;
        };
        std::vector<NamedResults> shards;
        for (int shard = 0; shard < 2; ++shard) {
            m_points.assign(1 + random.Below(4), first);
            for (Point& point : m_points) {
                point.parameters = {{"grain", fmt::to_string(random.Next())},
                                    {"kernel", fmt::to_string(random.Below(2))}};
            }
            ExpectSlowerRowsHaveLowerSpeedups(shards.emplace_back(NamedResults{"", Measure(answer)}).results);
        }
        ExpectSlowerRowsHaveLowerSpeedups(Merge(shards).results);
    }
}

}  // namespace
}  // namespace chika::bench
