// A capture that is analysed by windows gives the figures that it gives in one piece.
#include <chika/jobs.hpp>
#include <chika/jobs/job_counter.hpp>
#include <chika/jobs/job_mutex.hpp>
#include <chika/profiler/detail/recorder.hpp>
#include <chika/profiler/detail/write_capture.hpp>
#include <chika/trace.hpp>

#include "scripted_trace.hpp"

#include <mutex>
#include <random>

namespace chika::trace {
namespace {

using profiler::detail::CaptureIndex;

constexpr WindowSizes kSmallWindows{.events = 4000, .margin = 2000, .whole = 4000};
constexpr uint64_t kFirstFrame = 7000;
constexpr int kFrames = 120;

// The reader moves events that share a time 2 ns apart, and a window may lack the first of them. Under an emulator the
// clock is so coarse that dozens share a time, and sums would then differ by some nanoseconds. So there they get times
// of their own beforehand.
profiler::CaptureSnapshot WithoutTiesOfACoarseClock(profiler::CaptureSnapshot snapshot) {
    int ties = 0;
    for (int pair = 0; pair < 1000; ++pair) {
        const uint64_t first = profiler::detail::Ticks();
        ties += profiler::detail::Ticks() == first ? 1 : 0;
    }
    if (ties < 100) return snapshot;
    snapshot.readEvents = [read = snapshot.readEvents](const auto& visit) {
        std::map<uint32_t, int64_t> latestNs;
        read([&](profiler::detail::EventStretch stretch) {
            for (profiler::detail::ThreadEvents& thread : stretch.threads) {
                int64_t& timeNs = latestNs[thread.id];
                for (profiler::detail::Event& event : thread.events)
                    event.timeNs = timeNs = IsTimed(event.kind) ? std::max(event.timeNs, timeNs + 4) : timeNs;
                stretch.endNs = std::max(stretch.endNs, timeNs);
            }
            visit(stretch);
        });
    };
    return snapshot;
}

// In each frame some work is left running, parked, queued or holding a lock, to end up to 50 frames later. A race has
// one access on each side of every frame's start.
CaptureIndex RecordRandomGame(uint32_t seed, uint32_t workers) {
    std::mt19937 random(seed);
    jobs::JobSystem system;
    EXPECT_TRUE(system.Initialize({.workerCount = workers}));
    jobs::JobMutex mutex(system, "Cache");
    std::multimap<int, std::unique_ptr<jobs::JobCounter>> dueInFrame;
    std::vector<jobs::JobHandle> late;
    jobs::ScopedJob racer;
    profiler::StartCapture({.cpuTime = false});
    {
        CHIKA_SCOPE("Game");
        for (int frame = 0; frame < kFrames; ++frame) {
            profiler::FrameMark(kFirstFrame + static_cast<uint64_t>(frame));
            CHIKA_WRITES("Shared", frame, frame + 1);
            if (frame > 0) racer.Wait();
            CHIKA_PLOT("Frame", frame);
            while (const auto due = dueInFrame.extract(frame)) due.mapped()->Signal();
            const int until = std::min(frame + 1 + static_cast<int>(random() % 50), kFrames);
            const jobs::JobHandle gate =
                *dueInFrame.emplace(until, std::make_unique<jobs::JobCounter>(system, 1, "Gate"))->second;
            const auto stream = [&system, gate] {
                CHIKA_SCOPE("Read");
                static_cast<void>(system.TryWait(gate));
            };
            late.push_back(random() % 2 == 0 ? system.Schedule("Stream", stream)
                                             : system.ScheduleAfter({gate}, "Upload", [] { CHIKA_NOTE("Done"); }));
            const auto entity = [&] {
                const std::lock_guard held(mutex);
                CHIKA_SCOPE("Look up");
            };
            std::vector<jobs::JobHandle> all{
                jobs::ParallelFor(system, 40, 4, "Skin", [](jobs::ParallelForRange) { CHIKA_SCOPE("Bone"); })};
            for (uint32_t count = 20 + random() % 20 + (frame == 100 ? 600 : 0); count > 0; --count)
                all.push_back(system.ScheduleAfter({all[random() % all.size()]}, "Entity", entity));
            late.push_back(system.ScheduleAfter({gate, all.back()}, "Save", [] {}));
            racer = jobs::ScopedJob(system,
                                    system.Schedule("Racer", [frame] { CHIKA_READS("Shared", frame + 1, frame + 2); }));
            for (const jobs::JobHandle job : all) jobs::ScopedJob(system, job).Wait();
            if (seed % 2 == 0) profiler::FrameEndMark();
        }
        while (const auto due = dueInFrame.extract(kFrames)) due.mapped()->Signal();
        for (const jobs::JobHandle job : late) jobs::ScopedJob(system, job).Wait();
        racer = {};
        system.Shutdown();
    }
    profiler::StopCapture();
    return profiler::detail::IndexOf(WithoutTiesOfACoarseClock(profiler::Snapshot()));
}

struct Figures {
    std::set<std::string> exact;
    // Events that share a time are moved 2 ns apart, and a window lacks the neighbours of what began long before it.
    std::map<std::string, int64_t> percentiles;
};

Figures FiguresOf(const RunSummary& summary) {
    Figures figures;
    const auto add = [&](const auto&... values) {
        std::ostringstream line;
        ((line << values << ' '), ...);
        figures.exact.insert(line.str());
    };
    const auto addPercentiles = [&](const std::string& name, const Percentiles& times) {
        add("runs of", name, times.count);
        figures.percentiles.insert({{name + " p50", times.p50Ns}, {name + " p99", times.p99Ns}, {name, times.maxNs}});
    };
    const Analysis& all = summary.analysis;
    add("counts", summary.slices, summary.dependencies, summary.accesses, all.jobs, all.tasks, all.steals);
    add("times", all.wallNs, all.busyNs, all.workNs, all.blockedNs);
    add("frames", summary.frames.size(), summary.frameNumbers.front(), summary.frameNumbers.back());
    addPercentiles("the queues", all.queueWait);
    for (const ThreadTimes& times : all.threads) {
        add(summary.catalog.threads[times.thread].name, times.runningNs, times.blockedNs, times.waitingNs,
            times.searchingNs + times.asleepNs, times.outsideNs);
    }
    for (const NameTimes& times : all.names) {
        add(summary.catalog.names[times.name], times.totalNs, times.ownNs, times.blockedNs);
        addPercentiles(summary.catalog.names[times.name], times.runs);
    }
    for (const LockTimes& lock : all.locks)
        add("lock", lock.holds, lock.heldNs, lock.waits, lock.waitedNs, lock.holder);
    for (const Hitch& hitch : summary.hitches)
        add("hitch", hitch.cause, hitch.frames.size(), hitch.frames[0], hitch.lostNs);
    for (const Race& race : summary.races.races) add("race", race.finding, race.count);
    for (const PlotSummary& plot : summary.plots) add("plot", plot.name, plot.count, plot.least, plot.most, plot.last);
    for (const NoteSummary& note : summary.notes) add("note", note.timeNs, note.by, note.text);
    return figures;
}

void ExpectSameFigures(const RunSummary& actual, const RunSummary& expected) {
    Figures given = FiguresOf(actual);
    Figures wanted = FiguresOf(expected);
    std::vector<std::string> differing;
    std::ranges::set_symmetric_difference(given.exact, wanted.exact, std::back_inserter(differing));
    EXPECT_THAT(differing, IsEmpty());
    for (const auto& [name, ns] : wanted.percentiles) EXPECT_LE(std::abs(given.percentiles[name] - ns), 50) << name;
}

TEST(Windows, GiveTheFiguresOfOnePiece) {
    for (uint32_t seed = 0; seed < 6; ++seed) {
        SCOPED_TRACE("seed " + std::to_string(seed));
        const CaptureIndex capture = RecordRandomGame(seed, seed % 3);
        const Recording byWindows(capture, kSmallWindows);
        const Recording whole(capture);
        ASSERT_GE(byWindows.Windows(byWindows.Outline().complete).size(), 4U);
        ASSERT_FALSE(whole.IsLong());
        const RunSummary expected = Summarize(whole);
        ExpectSameFigures(Summarize(byWindows), expected);
        EXPECT_THAT(expected.hitches, testing::Not(IsEmpty()));
        EXPECT_THAT(expected.races.races, ElementsAre(testing::Field(&Race::count, kFrames - 1)));

        const SummaryOptions middle{.range = TimeRange{expected.frames[30].startNs, expected.frames[110].endNs}};
        ExpectSameFigures(Summarize(byWindows, middle), Summarize(whole, middle));
    }
}

TEST(Windows, AFrameIsComparedWithTheMedianOfTheWholeCapture) {
    const CaptureIndex capture = RecordRandomGame(1, 0);
    const Recording byWindows(capture, kSmallWindows);
    const Trace whole = Recording(capture).Outline();
    const size_t place = ChooseFrame(byWindows.Outline(), std::to_string(kFirstFrame + 100));
    const auto [window, frame] = byWindows.LoadFrame(place);
    EXPECT_LT(window->slices.size(), whole.slices.size() * 2 / 3);
    EXPECT_EQ(FrameSentence(*window, frame), FrameSentence(whole, place));
    EXPECT_EQ(AnalyzeFrame(*window, frame).frame, kFirstFrame + 100);
    EXPECT_EQ(AnalyzeFrame(*window, frame).medianFrame, AnalyzeFrame(whole, place).medianFrame);
}

TEST(Windows, APartSavedInEitherFormatKeepsItsFramesAndTheirNumbers) {
    const CaptureIndex capture = RecordRandomGame(3, 0);
    const std::vector<TimeRange> frames = Frames(Recording(capture).Outline());
    for (const auto format : {profiler::TraceFormat::Compact, profiler::TraceFormat::ChromeJson}) {
        std::ostringstream saved;
        ASSERT_TRUE(profiler::detail::WriteCapture({capture, {frames[60].startNs, frames[62].endNs}, kSmallWindows},
                                                   saved, format));
        const Trace part = ReadText(saved.str());
        EXPECT_THAT(Frames(part), ElementsAre(frames[60], frames[61], frames[62]));
        EXPECT_THAT(FrameNumbers(part), ElementsAre(kFirstFrame + 60, kFirstFrame + 61, kFirstFrame + 62));
        EXPECT_EQ(LossSentence(part), "");
    }
}

TEST(Windows, JsonWrittenByWindowsHasEverySliceAndDependency) {
    const CaptureIndex capture = RecordRandomGame(2, 2);
    std::ostringstream json;
    ASSERT_TRUE(profiler::detail::WriteCapture({capture, {}, kSmallWindows}, json, profiler::TraceFormat::ChromeJson));
    ExpectSameFigures(Summarize(Recording(ReadText(json.str()))), Summarize(Recording(capture)));
}

TEST(Windows, AFileThatIsCutOffKeepsItsWholeBlocks) {
    std::ostringstream saved;
    ASSERT_TRUE(profiler::detail::WriteCapture({RecordRandomGame(4, 0)}, saved, profiler::TraceFormat::Compact));
    const Trace half = ReadText(saved.str().substr(0, saved.str().size() / 2));
    EXPECT_GT(Frames(half).size(), kFrames / 5U);
    EXPECT_THAT(LossSentence(half), HasSubstr("cut off"));
}

}  // namespace
}  // namespace chika::trace
