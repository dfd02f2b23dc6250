#include "check/change.hpp"

#include <gtest/gtest.h>

#include "check/comparison.hpp"
#include "noise.hpp"

namespace chika::bench {
namespace {

bool Misses(const Change& change, double truth) {
    return change.interval && (truth < change.interval->low || truth > change.interval->high);
}

// The share of experiments in which any of `cases` intervals misses the truth at any of 100 looks.
double RateOfMisses(size_t cases, int experiments) {
    Random random(cases);
    int missed = 0;
    for (int experiment = 0; experiment < experiments; ++experiment) {
        bool wrong = false;
        for (size_t i = 0; i < cases; ++i) {
            PairedChange change(cases);
            for (int pair = 0; pair < 100; ++pair) {
                change.Add(NoiseFactor(random, 0.1), 1.2 * NoiseFactor(random, 0.1));
                wrong |= Misses(change.Current(), 0.2);
            }
        }
        missed += wrong;
    }
    return static_cast<double>(missed) / experiments;
}

TEST(Decide, NeedsTheWholeIntervalOnOneSideOfTheThreshold) {
    const auto verdict = [](double low, double high) { return Decide({(low + high) / 2, Interval{low, high}}, 0.05); };
    EXPECT_EQ(verdict(0.051, 0.2), Verdict::Slower);
    EXPECT_EQ(verdict(0.049, 0.2), Verdict::Inconclusive);
    EXPECT_EQ(verdict(-0.2, -0.051), Verdict::Faster);
    EXPECT_EQ(verdict(-0.2, -0.049), Verdict::Inconclusive);
    EXPECT_EQ(verdict(0.01, 0.05), Verdict::Unchanged);
    EXPECT_EQ(verdict(-0.06, 0.01), Verdict::Inconclusive);
    EXPECT_EQ(Decide({9, std::nullopt}, 0.05), Verdict::Inconclusive);
}

TEST(PairedChange, FirstIntervalRunsFromTheLeastRatioToTheGreatest) {
    PairedChange change(1);
    for (int pair = 1; pair <= 8; ++pair) {
        EXPECT_FALSE(pair > 1 && change.Current().interval);
        change.Add(100, 100 + pair);
    }
    EXPECT_NEAR(change.Current().estimate, 0.045, 1e-4);
    EXPECT_NEAR(change.Current().interval->low, 0.01, 1e-9);
    EXPECT_NEAR(change.Current().interval->high, 0.08, 1e-9);
}

TEST(PairedChange, MoreCasesNeedMorePairs) {
    EXPECT_EQ(PairedChange::LeastPairs(1), 8u);
    EXPECT_EQ(PairedChange::LeastPairs(100), 14u);
}

TEST(PairedChange, HoldsTheTruthAtEveryLookAndIsNoWiderThanItMustBe) {
    const double rate = RateOfMisses(1, 2000);
    EXPECT_LT(rate, 1 - kConfidence);
    EXPECT_GT(rate, (1 - kConfidence) / 2);
}

TEST(PairedChange, HoldsTheTruthForAllCasesAtOnce) {
    EXPECT_LT(RateOfMisses(8, 300), 1.2 * (1 - kConfidence));
}

TEST(PairedChange, TimesOfZeroGiveNumbers) {
    PairedChange change(1);
    for (int pair = 0; pair < 8; ++pair) change.Add(0, 0);
    EXPECT_EQ(Decide(change.Current(), 0.05), Verdict::Unchanged);
}

TEST(UnpairedChange, IsStudentsIntervalForFewSamplesOfEqualSpread) {
    const double step = std::exp(0.01);
    const std::vector<double> baseline{100 / step, 100, 100 * step};
    const std::vector<double> candidate{200 / step, 200, 200 * step};
    const Change change = UnpairedChange(baseline, candidate, 1);
    EXPECT_NEAR(change.estimate, 1, 1e-9);
    constexpr double kStudentAtFourDegrees = 2.7764;
    EXPECT_NEAR(std::log((1 + change.interval->high) / 2), kStudentAtFourDegrees * 0.01 * std::sqrt(2.0 / 3), 1e-5);
}

TEST(UnpairedChange, HoldsTheTruthDespiteOutliers) {
    Random random(7);
    int missed = 0;
    int caught = 0;
    for (int experiment = 0; experiment < 1000; ++experiment) {
        std::vector<double> baseline(10), candidate(10);
        for (double& time : baseline) time = NoiseFactor(random, 0.02) * (random.Below(20) == 0 ? 3 : 1);
        for (double& time : candidate) time = 1.2 * NoiseFactor(random, 0.02) * (random.Below(20) == 0 ? 3 : 1);
        const Change change = UnpairedChange(baseline, candidate, 1);
        missed += Misses(change, 0.2);
        caught += Decide(change, 0.05) == Verdict::Slower;
    }
    EXPECT_LT(missed, 60);
    EXPECT_GT(caught, 950);
}

}  // namespace
}  // namespace chika::bench
