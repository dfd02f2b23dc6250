#include <chika/profiler.hpp>
#include <chika/profiler/detail/names.hpp>
#include <chika/profiler/detail/recorder.hpp>

#include "scripted_capture.hpp"

#include <gmock/gmock.h>

#include <chrono>
#include <thread>

namespace chika::profiler::detail {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class Capture : public testing::Test {
protected:
    void TearDown() override { StopCapture(); }

    static void RecordJobs(uint64_t first, uint64_t last) {
        for (uint64_t job = first; job <= last; ++job) Record(EventKind::Enqueue, job);
    }

    static std::vector<Event> EventsIn(const CaptureSnapshot& snapshot) {
        std::vector<Event> all;
        for (const std::vector<Event>& events : EventsByThread(snapshot)) {
            std::ranges::copy_if(events, std::back_inserter(all),
                                 [](const Event& event) { return event.kind != EventKind::Lost; });
        }
        return all;
    }

    static std::vector<uint64_t> JobsIn(const CaptureSnapshot& snapshot) {
        std::vector<uint64_t> jobs;
        for (const Event& event : EventsIn(snapshot)) jobs.push_back(event.job);
        return jobs;
    }
};

TEST_F(Capture, HoldsOnlyWhatCameBetweenStartAndStop) {
    RecordJobs(1, 1);
    StartCapture({.eventsPerThread = 8, .cpuTime = false});
    EXPECT_TRUE(CaptureFlag() && IsCapturing());
    RecordJobs(2, 3);
    StopCapture();
    EXPECT_FALSE(CaptureFlag() || IsCapturing());
    RecordJobs(4, 4);
    EXPECT_THAT(JobsIn(Snapshot()), ElementsAre(2, 3));

    StartCapture({.eventsPerThread = 8, .cpuTime = false});
    EXPECT_THAT(JobsIn(Snapshot()), IsEmpty());
    RecordJobs(5, 5);
    EXPECT_THAT(JobsIn(Snapshot()), ElementsAre(5));
}

TEST_F(Capture, AStopThatCutsOffDeferredEventsCutsOffTheEventThatAskedForThem) {
    // It stops the capture at the moment at which another thread could.
    struct Interrupted final : DeferredEvents {
        void RecordDeferred(uint64_t /*ticks*/) noexcept override {
            static_cast<void>(TryStopCapture());
            RecordJobs(2, 2);
        }
    } deferred{};
    StartCapture({.eventsPerThread = 8, .cpuTime = false});
    RecordJobs(1, 1);
    deferred.Begin();
    RecordJobs(3, 3);
    deferred.End();
    EXPECT_THAT(JobsIn(Snapshot()), ElementsAre(1));
}

TEST_F(Capture, AFullBufferKeepsTheOldestAndARingTheNewest) {
    for (const bool ring : {false, true}) {
        StartCapture({.eventsPerThread = 3, .ring = ring, .cpuTime = false});
        RecordJobs(1, 10);
        const CaptureSnapshot snapshot = Snapshot();
        EXPECT_EQ(JobsIn(snapshot), (ring ? std::vector<uint64_t>{8, 9, 10} : std::vector<uint64_t>{1, 2, 3}));
        EXPECT_EQ(snapshot.droppedEvents, 7U);
    }
}

TEST_F(Capture, RefusesAnAbsurdSize) {
    EXPECT_THAT(TryStartCapture({.eventsPerThread = 0}).error, testing::HasSubstr("eventsPerThread"));
#ifdef __cpp_exceptions
    EXPECT_THROW(StartCapture({.eventsPerThread = SIZE_MAX}), std::invalid_argument);
#endif
}

TEST_F(Capture, KeepsTheWidestValuesOfEachField) {
    StartCapture({.eventsPerThread = 8, .cpuTime = false});
    Record(EventKind::Start, UINT64_MAX, kMaximumNames - 1, uint64_t{1} << 32);
    Record(EventKind::Dependency, 1, 0, UINT64_MAX);
    const std::vector<Event> events = EventsIn(Snapshot());
    ASSERT_EQ(events.size(), 2U);
    EXPECT_THAT(events[0],
                testing::FieldsAre(testing::_, EventKind::Start, kMaximumNames - 1, UINT64_MAX, uint64_t{1} << 32));
    EXPECT_THAT(events[1], testing::FieldsAre(events[0].timeNs, EventKind::Dependency, 0, 1, UINT64_MAX));
}

TEST_F(Capture, TimesAgreeWithTheSteadyClock) {
    using Clock = std::chrono::steady_clock;
    StartCapture({.eventsPerThread = 8, .cpuTime = false});
    const auto outerStart = Clock::now();
    FrameMark();
    const auto innerStart = Clock::now();
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    const auto inner = Clock::now() - innerStart;
    FrameMark();
    const auto outer = Clock::now() - outerStart;

    const std::vector<Event> events = EventsIn(Snapshot());
    ASSERT_EQ(events.size(), 2U);
    const std::chrono::nanoseconds recorded(events[1].timeNs - events[0].timeNs);
    EXPECT_GT(recorded, inner * 0.99);
    EXPECT_LT(recorded, outer * 1.01);
}

TEST_F(Capture, AScopeNameMayDieAtOnce) {
    StartCapture({.eventsPerThread = 8, .cpuTime = false});
    {
        CHIKA_SCOPE(std::string("a name too long to be stored inline"));
    }
    const std::vector<Event> events = EventsIn(Snapshot());
    ASSERT_EQ(events.size(), 2U);
    EXPECT_EQ(NameText(events[0].name), "a name too long to be stored inline");
    EXPECT_EQ(events[1].kind, EventKind::ScopeEnd);
}

TEST_F(Capture, ExitedThreadsKeepTheirEventsWithinTheMemoryLimit) {
    constexpr uint64_t kEach = 2000;
    StartCapture({.cpuTime = false, .memoryLimit = 1 << 20});
    for (uint64_t thread = 0; thread < 100; ++thread) {
        std::thread([&] { RecordJobs(kEach * thread + 1, kEach * thread + kEach); }).join();
    }
    const CaptureSnapshot snapshot = Snapshot();
    const std::vector<uint64_t> jobs = JobsIn(snapshot);
    ASSERT_THAT(jobs.size(), testing::AllOf(testing::Gt(5 * kEach), testing::Le((1U << 20) / 24)));
    EXPECT_EQ(jobs.back(), 100 * kEach);
    EXPECT_EQ(jobs.size() + snapshot.droppedEvents, 100 * kEach);
}

TEST_F(Capture, RecordingFromALateThreadLocalDestructorIsHarmless) {
    struct Late {
        ~Late() { RecordJobs(2, 2); }
    };
    StartCapture({.eventsPerThread = 8, .cpuTime = false});
    std::thread([] {
        thread_local const Late late;
        RecordJobs(1, 1);
    }).join();
    EXPECT_THAT(JobsIn(Snapshot()), testing::Contains(1));
}

TEST_F(Capture, SnapshotsAndRestartsNeverSeeATornOrStaleEvent) {
    std::atomic<bool> done{false};
    std::thread writer([&] {
        for (uint64_t job = 1; !done.load(std::memory_order_relaxed); ++job) Record(EventKind::Steal, job, 0, ~job);
    });
    size_t faults = 0;
    for (size_t round = 0, seen = 0; seen < 200000; ++round) {
        if (round % 50 == 0) StartCapture({.eventsPerThread = 500 + round / 100 % 2, .ring = true, .cpuTime = false});
        const std::vector<Event> events = EventsIn(Snapshot());
        for (size_t i = 0; i < events.size(); ++i) {
            faults += events[i].value != ~events[i].job || events[i].job != events[0].job + i ? 1 : 0;
        }
        seen += events.size() + 1;
    }
    done = true;
    writer.join();
    EXPECT_EQ(faults, 0U);
}

TEST_F(Capture, StatisticsAreTheRiseOverTheCaptureSummedOverSources) {
    uint64_t early = 100;
    uint64_t late = 0;
    AddStatisticsSource(&early, [&] { return Statistics{{"jobs", early}}; });
    StartCapture({.eventsPerThread = 8, .cpuTime = false});
    AddStatisticsSource(&late, [&] { return Statistics{{"jobs", late}}; });
    early += 3;
    RemoveStatisticsSource(&early);
    early += 1000;
    late += 4;
    EXPECT_EQ(Snapshot().statistics, (Statistics{{"jobs", 7}}));
    StopCapture();
    late += 1000;
    RemoveStatisticsSource(&late);
    EXPECT_EQ(Snapshot().statistics, (Statistics{{"jobs", 7}}));
}

}  // namespace
}  // namespace chika::profiler::detail
