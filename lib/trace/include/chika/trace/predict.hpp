#pragma once

#include <chika/trace/trace.hpp>

#include <optional>
#include <string_view>

namespace chika::trace {

// The defaults are typical of a desktop processor.
struct SchedulerCosts {
    int64_t jobNs = 40;          // to queue, start and finish a job
    int64_t stealNs = 200;       // for a thread that is searching to take work from another
    int64_t wakeNs = 25'000;     // for a sleeping thread to start searching
    int64_t searchNs = 100'000;  // how long an idle thread searches before it sleeps
};

// "What if the jobs, or scopes outside jobs, of this name were `factor` times as fast?"
struct Speedup {
    std::string name;
    double factor = 2;
};

// "What if the jobs named `dependent` did not wait for those named `prerequisite`?"
struct NamedDependency {
    std::string prerequisite;
    std::string dependent;
};

struct PredictOptions {
    SchedulerCosts costs{};
    std::optional<TimeRange> range{};  // by default that of Analyze
    std::vector<Speedup> speedups{};
    std::vector<NamedDependency> without{};
};

struct Prediction {
    uint32_t threads = 0;
    int64_t wallNs = 0;
    int64_t busyNs = 0;   // the same without the pauses between frames
    int64_t frameNs = 0;  // the median frame, or 0 if the range holds none

    // A long job that the main thread may pick up while it waits for others stays on the kind of thread that ran it. If
    // that choice changes the time, this says how, and otherBusyNs is the time with the other choice.
    std::string pickUp{};
    int64_t otherBusyNs = 0;
};

inline constexpr uint32_t kMaximumPredictedThreads = 65'536;

// To show beside predictions.
inline constexpr std::string_view kPredictionCaveat =
    "Each job, and the main thread's code between jobs, is assumed to take the time it took here, without preemption "
    "and waits for known locks. The model ignores memory bandwidth, caches, other locks, clock speeds, shared cores "
    "and other programs.";

// Simulates the recorded jobs on a work-stealing scheduler, once for each thread count, the main thread included.
// Throws TraceError for a count, a name or a factor that makes no sense.
std::vector<Prediction> Predict(const Trace& trace, std::span<const uint32_t> threadCounts,
                                const PredictOptions& options = {});

}  // namespace chika::trace
