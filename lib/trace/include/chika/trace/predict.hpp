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

// A group of identical cores. `speed` is relative to the cores that the trace was recorded on.
struct CoreGroup {
    uint32_t count = 1;
    double speed = 1;
};
// A simulated machine. It has one thread for each core, and the main thread runs on the first core.
using Machine = std::vector<CoreGroup>;

struct PredictOptions {
    SchedulerCosts costs{};
    std::optional<TimeRange> range{};  // by default, DefaultRange(trace)
    std::vector<Speedup> speedups{};
    std::vector<NamedDependency> without{};
};

struct Prediction {
    uint32_t threads = 0;
    int64_t wallNs = 0;
    int64_t busyNs = 0;   // the same without the pauses between frames
    int64_t frameNs = 0;  // the median frame, or 0 if the range holds none

    int64_t frameP99Ns = 0;
    uint64_t missedFrames = 0;  // over the trace's frameBudgetNs, if it has one

    // If the main thread picked up a long job while it waited for other jobs, the simulation keeps that job on the main
    // thread. If running it on a worker would change the result, `pickUp` is a sentence that says so, and `otherBusyNs`
    // is what busyNs would be then.
    std::string pickUp{};
    int64_t otherBusyNs = 0;
};

inline constexpr uint32_t kMaximumPredictedThreads = 65'536;

// To show beside predictions.
inline constexpr std::string_view kPredictionCaveat =
    "Each job, and the main thread's code between jobs, is assumed to take the time it took here, without preemption "
    "and waits for known locks. Background threads and the program's own get cores of their own. The model ignores "
    "memory bandwidth, caches, other locks and other programs.";

// Simulates the recorded jobs on a work-stealing scheduler, once for each thread count. A count includes the main
// thread. Throws TraceError if a count, a name or a speedup factor is invalid.
std::vector<Prediction> Predict(const Trace& trace, std::span<const uint32_t> threadCounts,
                                const PredictOptions& options = {});

Prediction Predict(const Trace& trace, const Machine& machine, const PredictOptions& options = {});

// The simulated run as a trace. It has the same names, and its times begin where the range does.
Trace PredictTimeline(const Trace& trace, uint32_t threads, const PredictOptions& options = {});

// Why a prediction for that range would mislead, in one sentence. Empty if it would not.
std::string WhyUnpredictable(const Trace& trace, TimeRange range);

struct Opportunity {
    std::string name;
    int64_t gainNs = 0;
    std::optional<SourcePlace> place{};
};

// Predicts, for each name, how much shorter the median frame would be if that name's work took half as long. If the
// range has no frames, the gain is for the whole range. The simulation uses as many threads as the recorded run had.
// The largest gain comes first, and negligible gains are left out.
std::vector<Opportunity> Opportunities(const Trace& trace, const PredictOptions& options = {});

}  // namespace chika::trace
