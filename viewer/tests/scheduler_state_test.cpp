#include <random>

#include "samples.hpp"

namespace chika::viewer {
namespace {

std::vector<std::string> LabelsAt(const Run& run, const JobIntervals& intervals, int64_t timeNs) {
    std::vector<std::string> labels;
    for (const JobIndex job : intervals.JobsAt(timeNs, 100)) labels.emplace_back(run.LabelOf(job));
    EXPECT_EQ(intervals.CountAt(timeNs), labels.size());
    return labels;
}

TEST(ViewerSchedulerState, AStolenJobMovesToTheThiefsQueue) {
    const RunPointer run = Sample();
    const SchedulerState& state = run->state;
    EXPECT_THAT(LabelsAt(*run, state.QueueOf(0), 205 * kUs), ElementsAre("texture", "mesh"));
    EXPECT_THAT(LabelsAt(*run, state.QueueOf(0), 220 * kUs - 1), ElementsAre("texture"));
    EXPECT_THAT(LabelsAt(*run, state.QueueOf(0), 220 * kUs), IsEmpty());
    EXPECT_THAT(LabelsAt(*run, state.QueueOf(1), 220 * kUs), ElementsAre("texture"));
    EXPECT_THAT(LabelsAt(*run, state.QueueOf(1), 230 * kUs), IsEmpty());
    EXPECT_THAT(LabelsAt(*run, state.SharedQueue(2), 650 * kUs), ElementsAre("publish"));
}

TEST(ViewerSchedulerState, JobsWaitForPrerequisitesUntilQueuedOrCancelled) {
    const RunPointer run = Sample();
    EXPECT_THAT(LabelsAt(*run, run->state.Blocked(), 100 * kUs), ElementsAre("mesh", "texture", "mipmap", "publish"));
    EXPECT_THAT(LabelsAt(*run, run->state.Blocked(), 300 * kUs), ElementsAre("mipmap", "publish"));
    EXPECT_THAT(LabelsAt(*run, run->state.Blocked(), 500 * kUs), ElementsAre("publish"));
}

TEST(ViewerSchedulerState, CountsWhatHasHappenedSoFar) {
    const RunPointer run = Sample();
    const auto at = [&](int64_t timeNs) {
        const Counters counters = run->state.CountersAt(timeNs);
        return std::vector{counters.submitted, counters.completed, counters.failed, counters.cancelled,
                           counters.steals};
    };
    EXPECT_THAT(at(3 * kUs), ElementsAre(3, 0, 0, 0, 0));
    EXPECT_THAT(at(400 * kUs), ElementsAre(5, 1, 1, 0, 1));
    EXPECT_THAT(at(1000 * kUs), ElementsAre(5, 3, 1, 1, 1));
}

TEST(ViewerSchedulerState, KnowsAJobsPhaseAndWhatEachThreadRuns) {
    const RunPointer run = Sample();
    std::vector<JobPhase> phases;
    for (const int64_t us : {1, 100, 205, 350, 600})
        phases.push_back(PhaseAt(run->trace, JobCalled(*run, "mesh"), us * kUs));
    using enum JobPhase;
    EXPECT_THAT(phases, ElementsAre(NotScheduled, Blocked, Queued, Running, Ended));
    EXPECT_EQ(run->trace.slices[SliceRunningAt(run->trace, 0, 350 * kUs)].kind, SliceKind::Scope);
    EXPECT_EQ(run->trace.slices[SliceRunningAt(run->trace, 0, 400 * kUs)].job, JobCalled(*run, "mesh"));
    EXPECT_EQ(SliceRunningAt(run->trace, 0, 600 * kUs), kNone);
    EXPECT_EQ(run->state.ActiveThreads().At(205 * kUs), 0);
    EXPECT_EQ(run->state.ActiveThreads().At(350 * kUs), 2);
    EXPECT_EQ(run->state.ActiveThreads().At(401 * kUs + 1), 1);
}

TEST(ViewerSchedulerState, StepsThroughTheSameEventsBothWays) {
    const RunPointer run = Sample();
    std::vector<int64_t> times{200 * kUs};
    while (const auto next = run->state.EventFrom(times.back(), Direction::Forward)) times.push_back(*next);
    EXPECT_THAT(times, ElementsAre(200'000, 201'000, 202'000, 210'000, 220'000, 230'000, 300'000, 400'000, 401'000,
                                   401'004, 600'000, 601'000, 700'000, 1'000'000));
    for (size_t index = 1; index < times.size(); ++index) {
        EXPECT_EQ(run->state.EventFrom(times[index], Direction::Back), times[index - 1]);
    }
    EXPECT_EQ(run->state.EventFrom(0, Direction::Back), std::nullopt);
}

TEST(ViewerSchedulerState, QueuesAgreeWithLookingAtEveryJob) {
    const RunPointer run = MadeUpRun(5000);
    const Trace& trace = run->trace;
    std::mt19937 random(3);
    for (int trial = 0; trial < 50; ++trial) {
        const auto timeNs = static_cast<int64_t>(random() % trace.durationNs);
        std::vector<JobIndex> expected;
        for (JobIndex job = 0; job < trace.jobs.size(); ++job) {
            if (trace.jobs[job].readyNs <= timeNs && timeNs < trace.StartNs(trace.jobs[job])) expected.push_back(job);
        }
        std::vector<JobIndex> found;
        for (const ThreadIndex thread : run->lanes) {
            std::ranges::copy(run->state.QueueOf(thread).JobsAt(timeNs, SIZE_MAX), std::back_inserter(found));
        }
        std::ranges::sort(found);
        EXPECT_EQ(found, expected) << timeNs;
        EXPECT_EQ(run->state.QueueDepth().At(timeNs), static_cast<float>(expected.size())) << timeNs;
    }
}

TEST(ViewerGauge, ASpikeOfOneNanosecondShowsAtEveryZoom) {
    std::vector<int64_t> rises;
    std::vector<int64_t> falls;
    for (int64_t timeNs = 0; timeNs < 1'000'000; timeNs += 100) {
        rises.push_back(timeNs);
        falls.push_back(timeNs + 50);
    }
    constexpr int64_t kSpikeNs = 654'321;
    rises.insert(rises.end(), 99, kSpikeNs);
    falls.insert(falls.end(), 99, kSpikeNs + 1);
    const Gauge gauge = Gauge::Counting(rises, falls);
    for (const double columnNs : {0.25, 1.0, 7.0, 333.0, 5000.0, 1e7}) {
        EXPECT_EQ(gauge.Columns(kSpikeNs - 10.5 * columnNs, columnNs, 20)[10].peak, 100) << columnNs;
    }
    EXPECT_NEAR(gauge.Columns(0, 10'000, 20)[5].mean, 0.5, 0.01);
    EXPECT_EQ(gauge.PeakIn({0, kSpikeNs - 1}), 1);
    EXPECT_EQ(gauge.PeakIn({0, kSpikeNs}), 100);
    EXPECT_EQ(gauge.PeakIn({kSpikeNs + 1, 2'000'000}), 1);
}

}  // namespace
}  // namespace chika::viewer
