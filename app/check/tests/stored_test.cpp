#include "check/stored.hpp"

#include <gmock/gmock.h>

#include "support/error.hpp"

namespace chika::bench {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// Each process repeats itself exactly, which would fool a test that took repetitions for samples.
Results RunOfTimes(const std::vector<double>& processTimes, const std::string& scenario = "frame") {
    Results results;
    results.calibration = {1, 2};
    Case& measured = results.cases.emplace_back();
    measured.scenario = scenario;
    for (const double time : processTimes) measured.wallNs.AddProcess(std::vector(50, time));
    return results;
}

Comparison Compared(const Results& baseline, const Results& candidate) {
    Comparison comparison;
    comparison.baseline = "old.json";
    CompareStored(StoredRunOf(baseline, "a", Metric::Wall), StoredRunOf(candidate, "b", Metric::Wall), comparison);
    return comparison;
}

TEST(CompareStored, DecidesFromProcesses) {
    const Results baseline = RunOfTimes({100, 101, 99, 100});
    EXPECT_EQ(Compared(baseline, RunOfTimes({120, 121, 119})).findings.at(0).verdict, Verdict::Slower);
    EXPECT_EQ(Compared(baseline, RunOfTimes({80, 81, 79})).findings.at(0).verdict, Verdict::Faster);
    EXPECT_EQ(Compared(baseline, baseline).findings.at(0).verdict, Verdict::Unchanged);
    EXPECT_EQ(Compared(baseline, RunOfTimes({90, 150, 120})).findings.at(0).verdict, Verdict::Inconclusive);
}

TEST(CompareStored, OneProcessShowsOnlyALargeChange) {
    const Finding finding = Compared(RunOfTimes({100, 100}), RunOfTimes({130})).findings.at(0);
    EXPECT_EQ(finding.verdict, Verdict::Inconclusive);
    EXPECT_THAT(finding.message, HasSubstr("--processes"));
    EXPECT_EQ(Compared(RunOfTimes({100}), RunOfTimes({900})).findings.at(0).verdict, Verdict::Slower);
}

TEST(CompareStored, DifferentCalibrationsExcuseOnlyWhatTheyCanCause) {
    const auto against = [](double computeNs) {
        Results candidate = RunOfTimes({200, 201, 202});
        candidate.cases[0].calibration = {computeNs, 2};
        return Compared(RunOfTimes({100, 101, 102}), candidate).findings.at(0);
    };
    EXPECT_EQ(against(0.9).verdict, Verdict::Slower);
    EXPECT_EQ(against(0.5).verdict, Verdict::Inconclusive);
    EXPECT_THAT(against(0.5).message, HasSubstr("--calibration old.json"));
}

TEST(CompareStored, ASideOfSeveralFilesHasTheirMedianCalibration) {
    std::vector<StoredRun> files;
    for (const double computeNs : {1.0, 0.5, 0.4}) {
        Results results = RunOfTimes({100 / computeNs});
        results.calibration = {computeNs, 2};
        files.push_back(StoredRunOf(results, "b", Metric::Wall));
    }
    EXPECT_EQ(JoinRuns(files).readings.at(0).calibration, (Calibration{0.5, 2}));
}

TEST(CompareStored, CheaperTasksAreAnotherWorkload) {
    Results baseline = RunOfTimes({100, 100});
    baseline.cases[0].work = {.tasks = 4, .workNs = 80, .checksum = "ab"};
    Results candidate = baseline;
    candidate.cases[0].work.workNs = 40;
    EXPECT_EQ(Compared(baseline, candidate).findings.at(0).verdict, Verdict::Error);
}

TEST(CompareStored, ACaseLostToAnInterruptionIsAnErrorAndABusyMachineAWarning) {
    Results baseline = RunOfTimes({1, 1});
    Results candidate = baseline;
    baseline.cases.push_back(RunOfTimes({1, 1}, "later").cases[0]);
    baseline.guard = {.turns = 4, .busyTurns = 3};
    candidate.interrupted = true;
    const Comparison comparison = Compared(baseline, candidate);
    EXPECT_EQ(comparison.Overall(), Outcome::Error);
    EXPECT_THAT(comparison.warnings, testing::Contains(HasSubstr("baseline: a busy machine")));
}

TEST(CompareStored, WarnsOfAnotherMachineOrBuild) {
    Results candidate = RunOfTimes({1, 1});
    candidate.machine.cpu = "Other";
    candidate.build.compiler = "Clang";
    EXPECT_THAT(Compared(RunOfTimes({1, 1}), candidate).warnings, ElementsAre(HasSubstr("Other"), HasSubstr("Clang")));
}

TEST(CompareStored, MatchesParametersInAnyOrder) {
    Results baseline = RunOfTimes({1, 1});
    Results candidate = baseline;
    baseline.cases[0].parameters = {{"grain", "8"}, {"cost", "1"}};
    candidate.cases[0].parameters = {{"cost", "1"}, {"grain", "8"}};
    EXPECT_EQ(Compared(baseline, candidate).findings.at(0).verdict, Verdict::Unchanged);
}

TEST(CompareStored, NamesCasesThatOnlyOneSideHas) {
    Results baseline = RunOfTimes({1, 1}, "gone");
    Results candidate = RunOfTimes({1, 1}, "added");
    EXPECT_THROW(Compared(baseline, candidate), InputError);
    baseline.cases.push_back(RunOfTimes({1, 1}).cases[0]);
    candidate.cases.push_back(baseline.cases.back());
    const Comparison comparison = Compared(baseline, candidate);
    ASSERT_EQ(comparison.findings.size(), 3u);
    EXPECT_EQ(comparison.findings[0].verdict, Verdict::New);
    EXPECT_EQ(comparison.findings[2].verdict, Verdict::Removed);
    EXPECT_THAT(comparison.findings[2].name, HasSubstr("gone"));
}

}  // namespace
}  // namespace chika::bench
