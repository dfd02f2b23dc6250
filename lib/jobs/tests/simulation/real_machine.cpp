// usage: jobs_real_machine costs
//        jobs_real_machine SHAPE THREADS JOBS NANOSECONDS
// Measures what the simulation is given, or the nanoseconds a job that it should predict. Each figure is a median.
#include "platform/clock.hpp"
#include "platform/sync.hpp"
#include "shapes.hpp"
#include "work.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <numeric>
#include <random>
#include <string>
#include <thread>
#include <vector>

namespace chika::jobs::simulation {
namespace {

double g_stepsPerNanosecond = 1;

template <class Sample>
double MedianOf(size_t count, Sample sample) {
    std::vector<double> samples(count);
    std::ranges::generate(samples, sample);
    std::ranges::sort(samples);
    return samples[count / 2];
}

template <class Run>
double TimeOf(const Run& run) {
    const double start = NowInNanoseconds();
    run();
    return NowInNanoseconds() - start;
}

template <class Step>
double TimeOfEach(Step step) {
    constexpr int kSteps = 2000;
    const auto run = [&] {
        for (int i = 0; i < kSteps; ++i) step();
    };
    return MedianOf(101, [&] { return TimeOf(run) / kSteps; });
}

// Follows links through lines that another core has just written, in an order that cannot be prefetched.
double TransferCost() {
    struct alignas(256) Link {
        Link* volatile next;
    };
    std::vector<Link> links(256);
    std::vector<size_t> order(links.size());
    std::iota(order.begin(), order.end(), 0);
    std::mt19937 random(1);
    alignas(256) std::atomic<bool> isWritten = false;
    std::jthread writer([&](const std::stop_token& stop) {
        while (!stop.stop_requested()) {
            if (isWritten) continue;
            std::ranges::shuffle(order, random);
            for (size_t i = 0; i < order.size(); ++i) links[order[i]].next = &links[order[(i + 1) % order.size()]];
            isWritten = true;
        }
    });
    return MedianOf(50'001, [&] {
        while (!isWritten) platform::Pause();
        const double time = TimeOf([&] {
            for (const Link* link = links[0].next; link != links.data();) link = link->next;
        });
        isWritten = false;
        return time / static_cast<double>(links.size());
    });
}

void PrintWakeCosts() {
    detail::Signal signal;
    std::atomic<double> wokeAt = 0;
    std::jthread sleeper([&](const std::stop_token& stop) {
        for (; !stop.stop_requested(); wokeAt = NowInNanoseconds()) signal.Wait();
    });
    const auto wake = [&](bool untilItRuns) {
        Work(1e6);
        wokeAt = 0;
        const double start = NowInNanoseconds();
        signal.Post();
        const double returnedAt = NowInNanoseconds();
        while (wokeAt == 0) platform::Pause();
        return (untilItRuns ? wokeAt.load() : returnedAt) - start;
    };
    std::printf("wakeCall %.0f\n", MedianOf(301, [&] { return wake(false); }));
    std::printf("wakeDelay %.0f\n", MedianOf(301, [&] { return wake(true); }));
    sleeper.request_stop();
    signal.Post();
}

void PrintCosts() {
    std::atomic<uint64_t> word = 0;
    std::printf("lockedAccess %.2f\n", TimeOfEach([&] { ++word; }));
    std::printf("transfer %.1f\n", TransferCost());
    std::printf("pause %.1f\n", TimeOfEach(platform::Pause));
    std::printf("clockRead %.1f\n", TimeOfEach(detail::Ticks));
    std::printf("yield %.0f\n", TimeOfEach(platform::YieldThread));
    PrintWakeCosts();
}

void PrintTime(const Shape& shape, const Load& load) {
    JobSystem jobs;
    jobs.Initialize({.workerCount = load.threads - 1});
    const std::function<void()> round = shape.prepare(jobs, load);
    const double start = NowInNanoseconds();
    size_t rounds = 0;
    for (; NowInNanoseconds() - start < 4e7; ++rounds) round();
    std::printf("%.1f\n", MedianOf(rounds, [&] { return TimeOf(round); }) / load.jobs);
}

}  // namespace

void Work(double nanoseconds) {
    // Carried from call to call, or the processor would overlap them.
    static thread_local uint64_t carried = 3;
    uint64_t value = carried;
    for (auto steps = static_cast<int64_t>(nanoseconds * g_stepsPerNanosecond); steps > 0; --steps) {
        value *= value;
        asm volatile("" : "+r"(value));
    }
    carried = value;
}

double NowInNanoseconds() {
    static const auto kStart = std::chrono::steady_clock::now();
    return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - kStart).count();
}

}  // namespace chika::jobs::simulation

int main(int argc, char** argv) {
    using namespace chika::jobs::simulation;
    const std::vector<std::string> words(argv + 1, argv + argc);
    g_stepsPerNanosecond = 1e5 / MedianOf(101, [] { return TimeOf([] { Work(1e5); }); });
    if (words.size() == 1 && words[0] == "costs") {
        PrintCosts();
        return 0;
    }
    for (const Shape& shape : Shapes()) {
        if (words.size() != 4 || words[0] != shape.name) continue;
        const auto count = [&](size_t index) { return static_cast<uint32_t>(std::stoul(words[index])); };
        PrintTime(shape, {count(1), count(2), std::stod(words[3])});
        return 0;
    }
    std::fputs("usage: jobs_real_machine costs | SHAPE THREADS JOBS NANOSECONDS\n", stderr);
    return 2;
}
