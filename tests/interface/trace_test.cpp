// A program against every released name of chika::profiler and chika::trace. Add to it; a change to what is here breaks
// users' code.
#include <gtest/gtest.h>

#include <chika/profiler.hpp>
#include <chika/trace.hpp>
#include <sstream>

namespace released_trace {
namespace {

using namespace chika::profiler;
using namespace chika::trace;

// It is enough that the names exist.
template <class T>
concept Has = true;
#define FIELDS(Type, ...) static_assert(Has<decltype([](const Type& it) { return std::make_tuple(__VA_ARGS__); })>)

FIELDS(CaptureSnapshot, it.durationNs, it.droppedEvents, Statistics(it.statistics));
FIELDS(TimeRange, it.startNs, it.endNs, it.DurationNs(), it.Contains(kNoTime), it.Within(it) == it);
FIELDS(Slice, it.startNs, it.endNs, NameIndex{it.name}, ThreadIndex{it.thread}, JobIndex{it.job}, it.chunk,
       SliceIndex{it.enclosing}, it.resumes, it.depth, it.kind, it.parked, it.cutStart, it.cutEnd, it.neverRan,
       it.DurationNs());
FIELDS(Thread, it.name, it.role, it.life, it.firstSlice, it.endSlice, it.rows);
FIELDS(Job, it.submitNs, it.readyNs, it.finishNs, it.name, it.parent, it.scheduledBy, it.submitThread, it.readyThread,
       it.firstSlice, it.lastSlice, it.number, it.outcome, it.kind, it.target, it.priority, it.queue);
FIELDS(Steal, it.timeNs, it.job, it.thief, it.victim);
FIELDS(IndexLists, it[0], it.ItemCount(), IndexLists(0, std::span<const IndexLists::Pair>()));
FIELDS(Trace, it.names, it.threads, it.slices, it.jobs, it.prerequisites, it.dependents, it.children, it.jobSlices,
       it.errors, it.steals, it.frameMarks, it.frameEnds, it.frameThread, it.fromProfiler, it.durationNs, it.activity,
       it.droppedEvents, it.complete, it.statistics, it.warnings, it.StartNs(Job{}), it.QueueWaitNs(Job{}),
       it.SliceAt(kNone, 0));
FIELDS(Percentiles, it.count, it.p50Ns, it.p90Ns, it.p99Ns, it.maxNs);
FIELDS(NameTimes, it.name, it.totalNs, it.ownNs, it.runs);
FIELDS(ThreadTimes, it.thread, it.runningNs, it.waitingNs, it.searchingNs, it.asleepNs, it.outsideNs);
FIELDS(Load, it.activeNs, it.capacityNs, it.runningNs, it.starvedNs, it.starvedBehindMainNs, it.outsideNs);
FIELDS(PathStep, it.job, it.name, it.slice, it.workNs);
FIELDS(Analysis, it.range, it.wallNs, it.busyNs, it.jobs, it.tasks, it.steals, it.workNs, it.criticalPathNs,
       it.criticalPath, it.threads, it.load, it.queueWait, it.names, it.Parallelism());
FIELDS(FrameWait, it.name, it.count, it.waitedNs);
FIELDS(NameDifference, it.name, it.ownNs, it.medianOwnNs, it.count, it.medianCount, it.holdsFrame, it.ChangeNs());
FIELDS(FrameAnalysis, it.frame, it.analysis, it.waits, it.medianFrame, it.medianNs, it.differences);
FIELDS(Advice, it.topic, it.finding, it.evidence, it.remedy);
FIELDS(Prediction, it.threads, it.wallNs, it.busyNs, it.frameNs, kMaximumPredictedThreads, kPredictionCaveat);
static_assert(Has<decltype(std::tuple{SliceKind::Job,
                                      SliceKind::Scope,
                                      SliceKind::Wait,
                                      SliceKind::Sleep,
                                      ThreadRole::Other,
                                      ThreadRole::Main,
                                      ThreadRole::Worker,
                                      JobOutcome::Unfinished,
                                      JobOutcome::Completed,
                                      JobOutcome::Failed,
                                      JobOutcome::Cancelled,
                                      JobKind::Plain,
                                      JobKind::Loop,
                                      JobKind::Counter,
                                      JobTarget::AnyWorker,
                                      JobTarget::MainThread,
                                      JobTarget::WorkerOnly,
                                      JobPriority::High,
                                      JobPriority::Normal,
                                      JobPriority::Low,
                                      JobQueue::Local,
                                      JobQueue::Injection,
                                      JobQueue::MainThread,
                                      JobQueue::WorkerOnly,
                                      JobQueue::High,
                                      JobQueue::Low,
                                      JobQueue::Direct,
                                      JobQueue::Unknown,
                                      AdviceTopic::JobsTooFine,
                                      AdviceTopic::WorkersIdle,
                                      AdviceTopic::QueueBottleneck,
                                      AdviceTopic::TooManySteals,
                                      AdviceTopic::ParallelDidNotPay})>);

CaptureSnapshot CaptureOneFrame() {
    SetThreadName("Main");
    StartCapture(CaptureOptions{.eventsPerThread = 64, .ring = true});
    EXPECT_TRUE(IsCapturing());
    FrameMark();
    {
        CHIKA_SCOPE("Update");
    }
    FrameEndMark();
    FrameMark();
    StopCapture();
    return Snapshot();
}

TEST(ReleasedTrace, Files) {
    const std::filesystem::path path = "released-trace.json";
    WriteTrace(CaptureOneFrame(), path);
    EXPECT_TRUE(LooksLikeTrace(path));
    EXPECT_EQ(ReadTrace(path, ReadOptions{.progress = [](uint64_t) { return true; }}).slices.size(), 1U);
    std::filesystem::remove(path);
    EXPECT_THROW(ReadTrace(path), TraceError);
}

TEST(ReleasedTrace, Analyses) {
    std::stringstream stream;
    WriteTrace(CaptureOneFrame(), stream);
    const Trace trace = ReadTrace(stream);
    const Analysis analysis = Analyze(trace, DefaultRange(trace));
    EXPECT_EQ(TimesByName(trace, Frames(trace).at(0)).size(), analysis.names.size());
    EXPECT_EQ(AnalyzeFrame(trace, ChooseFrame(trace, "worst")).frame, 0U);
    EXPECT_EQ(PercentilesOf({1, 2, 3}).p50Ns, 2);

    const SchedulerCosts costs{.jobNs = 40, .stealNs = 200, .wakeNs = 25'000, .searchNs = 100'000};
    EXPECT_TRUE(Advise(trace, analysis, costs).empty());
    EXPECT_LE(Limitations(trace).size(), 1U);
    const uint32_t threads[] = {2};
    const PredictOptions options{.costs = costs, .range = {}, .speedups = {Speedup{.name = "Update", .factor = 2}}};
    EXPECT_EQ(Predict(trace, threads, options).at(0).threads, 2U);
}

TEST(ReleasedTrace, StructuredBindings) {
    const auto [name, totalNs, ownNs, runs] = NameTimes{1, 2, 3, {}};
    const auto& [thread, running, waiting, searching, asleep, outside] = ThreadTimes{1, 2, 3, 4, 5, 6};
    const auto [topic, finding, evidence, remedy] = Advice{{}, "a", "b", "c"};
    Prediction prediction;
    auto& [threads, wallNs, busyNs, frameNs] = prediction;
    frameNs = ownNs + outside;
    EXPECT_EQ(prediction.frameNs, 9);
    EXPECT_EQ(remedy, "c");
}

}  // namespace
}  // namespace released_trace
