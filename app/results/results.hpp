// What a run measured. docs/results.md describes each field.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "support/parameter.hpp"

namespace chika::bench {

struct Machine {
    std::string cpu;
    std::string os;
    uint32_t cpus = 0;  // that the program may use

    bool operator==(const Machine&) const = default;
};

struct Build {
    std::string version;
    std::string compiler;
    std::string type;
    bool optimized = true;

    bool operator==(const Build&) const = default;
};

std::string Describe(const Machine& machine);
std::string Describe(const Build& build);

// The time of one iteration of each kernel. Two runs do the same amount of work only if they use the same calibration.
struct Calibration {
    double computeNs = 0;
    double memoryNs = 0;

    bool operator==(const Calibration&) const = default;
};

// A scheduler's counters by name, in its own order.
using Statistics = std::vector<std::pair<std::string, double>>;

// What one repetition does. The same on every engine, thread count and machine.
struct WorkDone {
    uint64_t tasks = 0;
    uint64_t failedTasks = 0;   // that throw, as the scenario asks
    uint64_t skippedTasks = 0;  // that never run, because a prerequisite failed
    double workNs = 0;          // as the scenario states it, not as measured
    std::string checksum;

    bool operator==(const WorkDone&) const = default;
};

// The work of one repetition, indexed by Kernel: compute iterations, memory iterations and nanoseconds of sleep.
using KernelAmounts = std::array<double, 3>;

// Times of one repetition. Samples from one process are not independent: compare processes, not samples.
struct Series {
    std::vector<double> samples;
    std::vector<uint32_t> processes;  // for each sample, the process that it came from, numbered from 0

    // Adds the samples of one more process.
    void AddProcess(const std::vector<double>& processSamples);
    double Median() const;
    std::vector<double> ProcessMedians() const;
    void KeepOnlyProcessMedians();
    bool operator==(const Series&) const = default;
};

struct Percentiles {
    double p50 = 0;
    double p99 = 0;
    double max = 0;

    static Percentiles Of(const std::vector<double>& samples);
    bool operator==(const Percentiles&) const = default;
};

struct FrameTimes : Percentiles {
    std::vector<double> p99ByProcess;
    std::vector<double> p50ByProcess{};  // empty in older files

    bool operator==(const FrameTimes&) const = default;
};

// What a trace of a case predicts for another number of threads.
struct SimulatedTime {
    uint32_t threads = 1;
    double timeNs = 0;   // of a repetition, without the pauses between frames
    double frameNs = 0;  // the median, or 0 if there are no frames

    bool operator==(const SimulatedTime&) const = default;
};

inline constexpr std::string_view kChikaEngine = "chika";
inline constexpr std::string_view kSerialEngine = "serial";
inline constexpr std::string_view kFloorEngine = "floor";  // microbenchmarks only

enum class CaseStatus {
    Ok,
    Skipped,  // the engine lacks something that the scenario uses
    Failed,   // verification failed, or the process died
};
inline constexpr std::string_view kStatusWords[] = {"ok", "skipped", "failed"};

struct Case {
    std::string scenario;
    Parameters parameters;
    std::string engine;
    uint32_t threads = 1;

    CaseStatus status = CaseStatus::Ok;
    std::string message;  // why it is not Ok; it then has no measurements

    WorkDone work;
    std::optional<KernelAmounts> amounts;  // absent for microbenchmarks, and in files from release 1.0
    std::vector<std::string> emulated;     // how the engine stood in for each feature that it lacks
    Series wallNs;
    Series cpuNs;
    Series busyNs;  // paced scenarios only: the wall time without the pauses
    std::optional<FrameTimes> frameNs;
    std::optional<Percentiles> queueWaitNs;
    std::optional<double> serialNs;  // the median of TimeNs() on the serial engine, for this amount of work
    std::vector<SimulatedTime> simulated;
    Statistics statistics;
    std::vector<std::string> unmet;          // the scenario's expectations that it missed
    std::optional<Calibration> calibration;  // set in merged results if it differs from Results::calibration

    bool IsPaced() const { return !busyNs.samples.empty(); }
    // The time to judge a case by: pacing would hide any difference in wall time.
    const Series& TimeNs() const { return IsPaced() ? busyNs : wallNs; }

    std::optional<double> Speedup() const;
    // Both return nullopt for a paced case, because its threads also work in the pauses between frames.
    std::optional<double> Efficiency() const;
    std::optional<double> OverheadPerTaskNs() const;

    // For example "frame grain=64 chika 2 threads". It contains users' text, so escape it for output.
    std::string Label() const;
    // A key for matching cases. It ignores the order of the parameters, because JSON tools may reorder keys.
    std::string Identity() const;
    bool operator==(const Case&) const = default;
};

// One part of a sweep that is spread over several runs.
struct Shard {
    static constexpr uint32_t kMaxCount = 10'000;

    uint32_t index = 1;  // from 1
    uint32_t count = 1;

    bool operator==(const Shard&) const = default;
};

// Identifies a run in a history of runs. Each field may be empty.
struct RunOrigin {
    std::string label;
    std::string commit;
    std::string date;  // 2026-01-31T12:00:00Z

    bool operator==(const RunOrigin&) const = default;
};

// The counts of the guard that detects a busy machine. In one turn, each of the cases that are compared runs once.
struct GuardCounts {
    uint64_t turns = 0;
    uint64_t busyTurns = 0;  // turns that were kept although the machine was busy
    uint64_t discardedTurns = 0;

    // True if over a fifth of the turns were busy, which is more than the trimmed mean discards.
    bool MachineWasBusy() const { return busyTurns * 5 > turns; }
    bool operator==(const GuardCounts&) const = default;
};

struct Results {
    RunOrigin origin;
    Machine machine;
    Build build;
    Calibration calibration;
    bool interrupted = false;
    Shard shard;
    GuardCounts guard;
    std::vector<std::string> libraries;  // the peers that ran, with their versions
    std::vector<Case> cases;

    bool operator==(const Results&) const = default;
};

// Returns a warning, with a remedy, for each problem of the build or the machine that may have distorted the times.
std::vector<std::string> WarningsOnConditions(const Results& results);

}  // namespace chika::bench
