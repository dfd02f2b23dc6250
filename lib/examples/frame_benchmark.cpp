// Measures what long jobs do to frames, and what a graph of tiny systems costs. docs/performance.md has the figures.
// usage: frame_benchmark [ROUNDS [PART]]     where PART is hitches, awaited, saturated or systems
#include "rounds.hpp"

#include <chika/jobs.hpp>
#include <chika/jobs/job_graph.hpp>

#include <atomic>
#include <cstdlib>
#include <string>

namespace example {
namespace {

using namespace chika::jobs;
using namespace std::chrono_literals;
using Microseconds = std::chrono::duration<double, std::micro>;

JobSystemCreateInfo TwoThreads() {
    return {.workerCount = 1};
}

// A counted number of dependent steps, so that a thread which loses its core takes longer.
void RunSteps(uint64_t steps) {
    thread_local uint64_t state = 1;
    uint64_t value = state;
    for (uint64_t step = 0; step < steps; ++step) value = (value ^ value >> 29) * 0x9e3779b97f4a7c15;
    state = value;
    std::atomic_signal_fence(std::memory_order_seq_cst);
}

uint64_t StepsIn(Microseconds time) {
    static const double kStepsPerMicrosecond = [] {
        constexpr uint64_t kSteps = 1'000'000;
        double least = 1e9;
        for (int run = 0; run < 50; ++run) least = std::min(least, Milliseconds([] { RunSteps(kSteps); }));
        return kSteps / (1000 * least);
    }();
    return static_cast<uint64_t>(time.count() * kStepsPerMicrosecond);
}

void Compute(Microseconds time) {
    RunSteps(StepsIn(time));
}

// The 95th percentile of 100 frames of 2 ms, paced at 8 ms. `startLongJob` is called at the start of every fifth.
double SlowFrame(const std::function<void(JobSystem&)>& startLongJob) {
    JobSystem jobs;
    jobs.Initialize(TwoThreads());
    std::vector<double> frames;
    auto next = std::chrono::steady_clock::now();
    for (int frame = 0; frame < 100; ++frame) {
        frames.push_back(Milliseconds([&] {
            if (frame % 5 == 0) startLongJob(jobs);
            for (const char* stage : {"Animate", "Simulate", "Cull", "Draw"})
                ScopedJob(jobs, ParallelFor(jobs, 20, 1, stage, [](ParallelForRange) { Compute(50us); })).Wait();
        }));
        next = std::max(next + 8ms, std::chrono::steady_clock::now());
        std::this_thread::sleep_until(next);
    }
    std::ranges::sort(frames);
    return frames[frames.size() * 95 / 100];
}

void CompareHitches(int rounds) {
    const auto compare = [&](const char* title, JobTarget target, void (*job)()) {
        const auto start = [&](JobSystem& jobs) { jobs.Detach(jobs.Schedule("Long", job, target)); };
        const auto beside = [&] { return SlowFrame(start); };
        CompareInRounds(title, {{"beside it", beside}, {"alone", [] { return SlowFrame([](JobSystem&) {}); }}}, rounds);
    };
    compare("The p95 frame beside a detached job of 20 ms", JobTarget::AnyWorker, [] { Compute(20ms); });
    compare("The same, as a Background job that blocks", JobTarget::Background,
            [] { std::this_thread::sleep_for(20ms); });
    compare("The same, as a Background job that computes", JobTarget::Background, [] { Compute(20ms); });
}

void CompareAwaited(int rounds) {
    constexpr int kJobs = 8;
    const auto awaited = [] {
        JobSystem jobs;
        jobs.Initialize(TwoThreads());
        // Several times over, so that what the scheduler learns about them counts too.
        return Milliseconds([&] {
            for (int repeat = 0; repeat < 4; ++repeat) {
                std::vector<ScopedJob> all;
                while (all.size() < kJobs) all.emplace_back(jobs, jobs.Schedule("Long", [] { Compute(5ms); }));
                for (ScopedJob& job : all) job.Wait();
            }
        });
    };
    const auto ideal = [] {
        return Milliseconds([] {
            const std::jthread other([] { Compute(4 * kJobs / 2 * 5ms); });
            Compute(4 * kJobs / 2 * 5ms);
        });
    };
    CompareInRounds("Eight jobs of 5 ms, awaited in turn", {{"awaited", awaited}, {"two threads", ideal}}, rounds);
}

void CompareOnSaturatedMachine(int rounds) {
    std::atomic<bool> isOver = false;
    std::vector<std::jthread> load;
    while (load.size() < 2 * std::thread::hardware_concurrency()) {
        load.emplace_back([&] {
            while (!isOver) Compute(100us);
        });
    }
    JobSystem jobs;
    jobs.Initialize(TwoThreads());
    const auto awaitAs = [&](JobTarget target) {
        return [&jobs, target] {
            return Milliseconds([&] {
                for (int job = 0; job < 5; ++job)
                    ScopedJob(jobs, jobs.Schedule("Decode", [] { Compute(10ms); }, target)).Wait();
            });
        };
    };
    CompareInRounds("Five awaited jobs of 10 ms, with two other threads for each core",
                    {{"Background", awaitAs(JobTarget::Background)}, {"ordinary", awaitAs(JobTarget::AnyWorker)}},
                    rounds);
    isOver = true;
}

// Each system reads two components and writes one. The fewer components there are, the less can run side by side.
void CompareSystems(int rounds, uint32_t components) {
    constexpr int kSystems = 1000;
    constexpr int kFrames = 200;
    const auto system = [steps = StepsIn(100ns)] { RunSteps(steps); };
    std::mt19937 random(components);
    const auto anyComponent = [&] { return "Component " + std::to_string(random() % components); };
    JobGraph graph;
    for (int index = 0; index < kSystems; ++index)
        graph.Add("System " + std::to_string(index), system, Reads(anyComponent(), anyComponent()),
                  Writes(anyComponent()));
    const std::vector<std::function<void()>> plain(kSystems, system);

    JobSystem jobs;
    jobs.Initialize(TwoThreads());
    const auto timeFrames = [](const auto& frame) {
        return Milliseconds([&] {
                   for (int count = 0; count < kFrames; ++count) frame();
               }) /
               kFrames;
    };
    const auto asGraph = [&] { return timeFrames([&] { ScopedJob(jobs, graph.Run(jobs)).Wait(); }); };
    const auto asLoop = [&] {
        return timeFrames([&] { std::ranges::for_each(plain, &std::function<void()>::operator()); });
    };
    const std::string title = "1,000 declared systems of 100 ns, over " + std::to_string(components) + " components";
    CompareInRounds(title.c_str(), {{"the graph", asGraph}, {"a loop", asLoop}}, rounds);
}

}  // namespace
}  // namespace example

int main(int argc, char** argv) {
    const int rounds = argc > 1 ? std::max(std::atoi(argv[1]), 1) : 30;
    const auto isWanted = [&](std::string_view part) { return argc < 3 || part == argv[2]; };
    example::StepsIn({});
    if (isWanted("hitches")) example::CompareHitches(rounds);
    if (isWanted("awaited")) example::CompareAwaited(rounds);
    if (isWanted("saturated")) example::CompareOnSaturatedMachine(rounds);
    if (!isWanted("systems")) return 0;
    for (const uint32_t components : {1U, 8U, 64U, 512U, 100'000U}) example::CompareSystems(rounds, components);
}
