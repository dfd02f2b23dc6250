// Measures what a capture costs the program that is recorded. docs/profiler.md has the figures.
// usage: capture_benchmark costs FILE        frames and blocking calls, recorded against unrecorded
//        capture_benchmark play FILE FRAMES  records that many frames at 60 Hz, with one hitch near the end
#include "rounds.hpp"

#include <chika/jobs.hpp>
#include <chika/profiler.hpp>

#include <cstdlib>
#include <string_view>

namespace example {
namespace {

using namespace chika::jobs;
namespace profiler = chika::profiler;
using Clock = std::chrono::steady_clock;

constexpr std::chrono::microseconds kFramePeriod(16'667);
constexpr int kRounds = 30;

// Each step takes about 1.5 ns.
void Work(uint32_t steps) {
    thread_local uint64_t state = 1;
    uint64_t value = state;
    for (; steps > 0; --steps) value = (value ^ value >> 29) * 0x9e3779b97f4a7c15;
    state = value;
}

// 2,000 jobs of about 5 us, which on two threads fill a third of the frame's period.
void RunFrame(JobSystem& jobs, bool hasHitch) {
    const auto spawn = [&jobs, hasHitch] {
        const JobHandle self = jobs.CurrentJob();
        for (int job = 0; job < 2000; ++job) jobs.Detach(jobs.ScheduleChild(self, "Entity", [] { Work(3300); }));
        if (hasHitch) jobs.Detach(jobs.ScheduleChild(self, "Collect garbage", [] { Work(200'000'000); }));
    };
    ScopedJob(jobs, jobs.Schedule("Update", spawn)).Wait();
}

// Returns the mean time of a frame in milliseconds. A median would hide the frames in which the file is written.
double Play(JobSystem& jobs, int frames, int hitchFrame = -1) {
    double total = 0;
    Clock::time_point next = Clock::now();
    for (int frame = 0; frame < frames; ++frame) {
        total += Milliseconds([&] {
            profiler::FrameMark();
            RunFrame(jobs, frame == hitchFrame);
            profiler::FrameEndMark();
        });
        std::this_thread::sleep_until(next = std::max(next + kFramePeriod, Clock::now()));
    }
    return total / frames;
}

void Halve(JobSystem& jobs, int depth) {
    if (depth > 0) ParallelInvoke(jobs, "Half", [&] { Halve(jobs, depth - 1); }, [&] { Halve(jobs, depth - 1); });
}

void CompareRecorded(const char* work, const profiler::CaptureOptions& options, const std::function<double()>& run) {
    const auto recorded = [&] {
        profiler::StartCapture(options);
        const double milliseconds = run();
        profiler::StopCapture();
        return milliseconds;
    };
    CompareInRounds(work, {{"recorded", recorded}, {"unrecorded", run}}, kRounds);
}

void MeasureCosts(JobSystem& jobs, const char* file) {
    CompareRecorded("a frame of 2,000 jobs at 60 Hz, to a file", {.file = file}, [&] { return Play(jobs, 45); });
    CompareRecorded("2,000 calls of ParallelForAndWait of about 5 us", {}, [&] {
        return Milliseconds([&] {
            for (int call = 0; call < 2000; ++call)
                ParallelForAndWait(jobs, 3300, "Loop", [](ParallelForRange range) { Work(range.end - range.begin); });
        });
    });
    CompareRecorded("a tree of a million empty ParallelInvokes", {},
                    [&] { return Milliseconds([&] { Halve(jobs, 20); }); });
}

}  // namespace
}  // namespace example

int main(int argc, char** argv) {
    const std::string_view part = argc > 2 ? argv[1] : "";
    const int frames = argc == 4 ? std::atoi(argv[3]) : 0;
    if (!(part == "costs" && argc == 3) && !(part == "play" && frames > 0)) {
        std::fputs("usage: capture_benchmark costs FILE | play FILE FRAMES\n", stderr);
        return 2;
    }
    chika::jobs::JobSystem jobs;
    if (!jobs.Initialize({.workerCount = 1})) return 1;
    if (part == "costs") {
        example::MeasureCosts(jobs, argv[2]);
        return 0;
    }
    const int hitchFrame = frames - frames / 20 - 1;
    chika::profiler::StartCapture({.file = argv[2]});
    example::Play(jobs, frames, hitchFrame);
    chika::profiler::StopCapture();
    std::printf("%d\n", hitchFrame);
}
