#include "check/pairs.hpp"

#include <gmock/gmock.h>

#include <map>

#include "noise.hpp"
#include "support/error.hpp"

namespace chika::bench {
namespace {

using testing::HasSubstr;

constexpr double kTurnNs = 35e6;
const PairPlan kFiveSeconds{.threshold = 0.05, .budgetNs = 5e9};

// A made-up machine, on which the candidate takes `ratio` times as long.
struct FakeMachine {
    double ratio = 1;
    double noise = 0.02;
    double outliers = 0;      // the share of turns that take up to four times as long
    double driftPerTurn = 0;  // how much slower the machine gets
    int loadPeriod = 0;       // in turns; for half of it they take twice as long
    double secondPays = 0;    // for going second in a pair
};

struct Outcomes {
    std::map<Verdict, int> verdicts;
    double meanPairs = 0;
};

Turn TurnOf(std::vector<Reading> readings) {
    return {std::move(readings), kTurnNs};
}

Reading Timed(std::string name, double nanoseconds, std::string checksum = "") {
    return {std::move(name), CaseStatus::Ok, "", {nanoseconds}, std::move(checksum)};
}

Outcomes CheckTwoHundredTimes(const FakeMachine& machine) {
    constexpr int kChecks = 200;
    Random random(1);
    Outcomes outcomes;
    for (int check = 0; check < kChecks; ++check) {
        int turn = 0;
        const auto run = [&](Side side) {
            double time = NoiseFactor(random, machine.noise) * (1 + machine.driftPerTurn * turn);
            if (side == Side::Candidate) time *= machine.ratio;
            if (random.Fraction() < machine.outliers) time *= 1 + 3 * random.Fraction();
            if (machine.loadPeriod > 0 && (turn + check) % machine.loadPeriod < machine.loadPeriod / 2) time *= 2;
            if (turn++ % 2 == 1) time *= 1 + machine.secondPays;
            return TurnOf({Timed("case", time)});
        };
        PairPlan plan = kFiveSeconds;
        plan.seed = random.Next();
        const Finding finding = SamplePairs(run, plan).at(0);
        ++outcomes.verdicts[finding.verdict];
        outcomes.meanPairs += static_cast<double>(finding.baselineNs.size()) / kChecks;
    }
    return outcomes;
}

TEST(PairOrder, IsBalancedAndShuffled) {
    PairOrder order(3);
    std::map<std::string, int> blocks;
    for (int block = 0; block < 1000; ++block) {
        std::string firsts;
        for (int pair = 0; pair < 8; ++pair) firsts += order.NextFirst() == Side::Baseline ? 'b' : 'c';
        EXPECT_EQ(std::ranges::count(firsts, 'b'), 4);
        ++blocks[firsts];
    }
    EXPECT_EQ(blocks.size(), 70u);
}

TEST(SamplePairs, ClearCasesStopAtOnce) {
    for (const auto& [ratio, verdict] :
         {std::pair{1.0, Verdict::Unchanged}, {1.2, Verdict::Slower}, {0.8, Verdict::Faster}}) {
        Outcomes outcomes = CheckTwoHundredTimes({.ratio = ratio, .noise = 0.005});
        EXPECT_EQ(outcomes.verdicts[verdict], 200);
        EXPECT_NEAR(outcomes.meanPairs, 8, 1e-6);
    }
}

TEST(SamplePairs, OutliersAndDriftNeitherRaiseAnAlarmNorHideOne) {
    FakeMachine machine{.outliers = 0.1, .driftPerTurn = 0.01};
    Outcomes same = CheckTwoHundredTimes(machine);
    EXPECT_EQ(same.verdicts[Verdict::Slower], 0);
    EXPECT_GE(same.verdicts[Verdict::Unchanged], 190);
    machine.ratio = 1.1;
    EXPECT_GE(CheckTwoHundredTimes(machine).verdicts[Verdict::Slower], 190);
}

TEST(SamplePairs, ALoadInStepWithThePairsRaisesNoAlarm) {
    // The promised risk of a false alarm is 2.5%, which is 5 checks in 200.
    for (const int period : {2, 4, 8, 16}) {
        EXPECT_LE(CheckTwoHundredTimes({.loadPeriod = period}).verdicts[Verdict::Slower], 5) << period;
    }
}

TEST(SamplePairs, GoingSecondIsNotBlamedOnASide) {
    Outcomes outcomes = CheckTwoHundredTimes({.secondPays = 0.3});
    EXPECT_EQ(outcomes.verdicts[Verdict::Slower] + outcomes.verdicts[Verdict::Faster], 0);
}

TEST(SamplePairs, AChangeAtTheThresholdSpendsTheBudgetAndSaysSo) {
    Outcomes outcomes = CheckTwoHundredTimes({.ratio = 1.05});
    EXPECT_GE(outcomes.verdicts[Verdict::Inconclusive], 185);
    EXPECT_GT(outcomes.meanPairs, kFiveSeconds.budgetNs / kTurnNs / 2);
}

TEST(SamplePairs, TheFewestPairsAreTakenWhateverTheBudget) {
    const auto run = [](Side side) { return Turn{{Timed("game", side == Side::Baseline ? 1 : 20)}, 100e9}; };
    const Finding finding = SamplePairs(run, kFiveSeconds).at(0);
    EXPECT_EQ(finding.verdict, Verdict::Slower);
    EXPECT_EQ(finding.baselineNs.size(), 8u);
}

TEST(SamplePairs, OnlyACaseThatLooksSlowerGetsFourBudgets) {
    for (const auto& [usualNs, pairs] : {std::pair(1.5, 40u), {1.0, 10u}}) {
        int turns = 0;
        const auto run = [&, usualNs = usualNs](Side side) {
            const double candidateNs[] = {usualNs, 0.5, usualNs, 2, 0.5};
            return Turn{{Timed("game", side == Side::Baseline ? 1 : candidateNs[turns++ % 5])}, 0.25e9};
        };
        const Finding finding = SamplePairs(run, kFiveSeconds).at(0);
        EXPECT_EQ(finding.verdict, Verdict::Inconclusive);
        EXPECT_EQ(finding.baselineNs.size(), pairs);
    }
}

TEST(SamplePairs, ACaseThatFirstAppearsInALaterPairIsJudged) {
    for (const char* only : {"", "cache"}) {
        std::map<Side, int> turns;
        const auto run = [&](Side side) {
            Turn turn{{Timed("frame", 5)}, 100e9};
            if (++turns[side] > 1) turn.readings.push_back(Timed("cache", side == Side::Baseline ? 1 : 3));
            return turn;
        };
        PairPlan plan = kFiveSeconds;
        plan.only = NamePattern(only);
        EXPECT_EQ(SamplePairs(run, plan).back().verdict, Verdict::Slower);
    }
}

TEST(SamplePairs, EachCaseOfATurnGetsItsOwnVerdictAndBudget) {
    const auto run = [](Side side) {
        const bool isNew = side == Side::Candidate;
        return Turn{{Timed("same", 5), Timed("worse", isNew ? 8 : 5), Timed(isNew ? "added" : "gone", 1)}, 0.6e9, 3};
    };
    std::map<std::string, Verdict> verdicts;
    for (const Finding& finding : SamplePairs(run, kFiveSeconds)) verdicts[finding.name] = finding.verdict;
    EXPECT_EQ(verdicts, (std::map<std::string, Verdict>{{"same", Verdict::Unchanged},
                                                        {"worse", Verdict::Slower},
                                                        {"added", Verdict::New},
                                                        {"gone", Verdict::Removed}}));
}

TEST(SamplePairs, OtherSeriesShareTheRisk) {
    PairPlan plan = kFiveSeconds;
    plan.series = 100;
    EXPECT_EQ(SamplePairs([](Side) { return TurnOf({Timed("case", 1)}); }, plan).at(0).baselineNs.size(), 14u);
}

TEST(SamplePairs, ABaselineThatFailsLaterIsAnError) {
    int turns = 0;
    const auto run = [&](Side side) {
        const bool crashes = ++turns > 6 && side == Side::Baseline;
        return TurnOf({crashes ? Reading{"case", CaseStatus::Failed, "it crashed"} : Timed("case", 1)});
    };
    const Finding finding = SamplePairs(run, kFiveSeconds).at(0);
    EXPECT_EQ(finding.verdict, Verdict::Error);
    EXPECT_EQ(finding.message, "baseline: it crashed");
}

TEST(SamplePairs, DifferentWorkIsAnError) {
    const auto run = [](Side side) { return TurnOf({Timed("case", 1, side == Side::Baseline ? "aa" : "bb")}); };
    const Finding finding = SamplePairs(run, kFiveSeconds).at(0);
    EXPECT_EQ(finding.verdict, Verdict::Error);
    EXPECT_THAT(finding.message, HasSubstr("different work"));
}

TEST(SamplePairs, NoCaseInCommonIsRefused) {
    const auto run = [](Side side) { return TurnOf({Timed(side == Side::Baseline ? "old" : "new", 1)}); };
    EXPECT_THROW(SamplePairs(run, kFiveSeconds), InputError);
}

}  // namespace
}  // namespace chika::bench
