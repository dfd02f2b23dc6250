#include "check/steps_and_drift.hpp"

#include <cmath>

#include "support/random.hpp"
#include "support/tests/testing.hpp"

namespace chika::bench {
namespace {

// In microseconds: runs of 128 jobs of 10 us on two threads of an AMD EPYC in a virtual machine, each with the
// defaults and a calibration of its own.
constexpr double kMeasuredRuns[] = {676.8, 665.3, 658.5, 648.9, 651.2, 667.3, 666.7, 677.2, 659.6, 650.8, 660.8, 659.6,
                                    665.9, 660.4, 674.3, 670.8, 660.1, 674.1, 658.7, 656.5, 664.8, 656.5, 664.7, 671.2,
                                    660.4, 668.1, 651.9, 661.2, 653.2, 658.8, 652.5, 664.2, 655.5, 667.5, 671.7, 677.1,
                                    665.2, 661.3, 657.7, 686.1, 669,   666.4, 681.4, 640.5, 657.8};
constexpr int kHistories = 1000;

// Made of stretches of five, which keep what neighbouring runs have in common.
std::vector<double> FlatHistory(uint64_t seed, size_t runs) {
    Random random(seed);
    std::vector<double> times(runs);
    for (size_t i = 0, next = 0; i < runs; ++i, ++next) {
        if (i % 5 == 0) next = random.Below(std::size(kMeasuredRuns));
        times[i] = kMeasuredRuns[next % std::size(kMeasuredRuns)];
    }
    return times;
}

std::vector<double> Scaled(std::vector<double> times, size_t from, double factor) {
    for (size_t i = from; i < times.size(); ++i) times[i] *= factor;
    return times;
}

StepsAndDrift FindInFirst(const std::vector<double>& times, size_t runs) {
    return FindStepsAndDrift(std::span(times).first(runs), 0.03, 1);
}

TEST(StepsAndDrift, AStepOfFivePercentIsNamedWithinFiveRuns) {
    int named = 0;
    for (int seed = 0; seed < kHistories; ++seed) {
        const size_t first = 15 + seed % 16;
        const auto steps = FindInFirst(Scaled(FlatHistory(seed, first + 5), first, 1.05), first + 5).steps;
        named += steps.size() == 1 && steps[0].change > 0 && steps[0].first + 1 >= first && steps[0].first <= first + 1;
    }
    RecordProperty("named", named);
    EXPECT_GE(named, 900);
}

TEST(StepsAndDrift, FewFlatHistoriesRaiseAnAlarmThoughLookedAtAfterEveryRun) {
    int alarms = 0;
    for (int seed = 0; seed < kHistories; ++seed) {
        const std::vector<double> times = FlatHistory(seed, 40);
        bool alarm = false;
        for (size_t runs = 1; runs <= times.size(); ++runs) {
            const StepsAndDrift found = FindInFirst(times, runs);
            alarm |= found.drift || !found.steps.empty();
        }
        alarms += alarm;
    }
    RecordProperty("alarms", alarms);
    EXPECT_LE(alarms, 50);
}

TEST(StepsAndDrift, AFifthOfAPercentInEachRunIsDriftAndNoStep) {
    int named = 0;
    for (int seed = 0; seed < kHistories; ++seed) {
        std::vector<double> times = FlatHistory(seed, 40);
        for (size_t i = 1; i < times.size(); ++i) times[i] *= std::pow(1.002, i);
        const StepsAndDrift found = FindInFirst(times, 40);
        named += found.steps.empty() && std::abs(found.drift.value_or(0) - 0.08) < 0.03;
    }
    RecordProperty("named", named);
    EXPECT_GE(named, 850);
}

TEST(StepsAndDrift, ARegressionThatWasMendedIsTwoSteps) {
    const auto steps = FindInFirst(Scaled(Scaled(FlatHistory(1, 30), 10, 1.2), 20, 1 / 1.2), 30).steps;
    ASSERT_EQ(steps.size(), 2U);
    EXPECT_THAT(steps[0], testing::FieldsAre(10, testing::DoubleNear(0.2, 0.03)));
    EXPECT_THAT(steps[1], testing::FieldsAre(20, testing::DoubleNear(-1.0 / 6, 0.03)));
}

TEST(StepsAndDrift, TwoDisturbedRunsAreNoStepAndHideNone) {
    for (const size_t first : {0, 7, 28}) {
        const std::vector<double> disturbed = Scaled(Scaled(FlatHistory(2, 30), first, 2), first + 2, 0.5);
        EXPECT_THAT(FindInFirst(disturbed, 30).steps, IsEmpty()) << first;
        EXPECT_THAT(FindInFirst(Scaled(disturbed, 18, 1.1), 30).steps,
                    ElementsAre(testing::FieldsAre(18, testing::Gt(0.07))));
    }
}

TEST(StepsAndDrift, AChangeUnderTheThresholdIsNotNamedHoweverSure) {
    const std::vector<double> times = Scaled(Scaled(std::vector(12, 100.0), 4, 1.01), 8, 1.5);
    const StepsAndDrift found = FindInFirst(times, 12);
    EXPECT_THAT(found.steps, ElementsAre(testing::FieldsAre(8, testing::DoubleNear(0.5, 0.02))));
    EXPECT_FALSE(found.drift);
    EXPECT_NEAR(found.fittedNs.back(), times.back(), 1e-6);
    EXPECT_THAT(FindInFirst(std::vector(12, 0.0), 12).steps, IsEmpty());
    EXPECT_NEAR(FindInFirst({100, 100, 400, 400}, 4).fittedNs[0], 200, 1e-6);
}

}  // namespace
}  // namespace chika::bench
