// One workload, checked, with its parameters filled in. docs/scenarios.md says what each field means.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace chika::bench {

inline constexpr uint32_t kScenarioVersion = 1;

enum class StepType : uint8_t { Job, ParallelFor, Dag, ForkJoin, Burst };
// Pattern::Frame exists only during reading, which expands it into explicit nodes.
enum class Pattern : uint8_t { Chain, Stencil, Tree, Fft, Wavefront, AllToAll, Random, Frame };
enum class Kernel : uint8_t { Compute, Memory, Sleep };
enum class Distribution : uint8_t { Fixed, Uniform, Lognormal };
enum class Target : uint8_t { AnyWorker, MainThread, WorkerOnly, Background };
enum class Priority : uint8_t { High, Normal, Low };
enum class FailurePolicy : uint8_t { Cancel, Propagate, RunAnyway };
enum class BurstSource : uint8_t { MainThread, Worker, Outside };

struct Work {
    double timeNs = 0;  // the mean
    double spread = 0.5;
    Kernel kernel = Kernel::Compute;
    Distribution distribution = Distribution::Fixed;

    bool operator==(const Work&) const = default;
};

struct Traits {
    Target target = Target::AnyWorker;
    Priority priority = Priority::Normal;
    FailurePolicy failurePolicy = FailurePolicy::Cancel;
    bool fail = false;

    bool operator==(const Traits&) const = default;
};

struct DataUse {
    std::string name;
    bool writes = false;

    bool operator==(const DataUse&) const = default;
};

struct Node {
    std::string id;
    std::string name;  // empty: shown by its id
    Work work;         // of one item, if it is a loop
    Traits traits;
    std::vector<uint32_t> after;  // positions among the step's nodes; includes the edges that `data` implies
    std::string lock{};           // empty: none
    std::vector<DataUse> data{};  // each name once

    uint32_t count = 0;  // the items of a loop, or 0 for a plain job
    uint32_t grain = 1;
    bool autoGrain = false;

    bool operator==(const Node&) const = default;
};

struct Step {
    std::string id;    // may be empty
    std::string name;  // empty: shown by its id or its type
    StepType type = StepType::Job;
    Work work;
    Traits traits;
    std::vector<uint32_t> after;          // positions among the steps
    std::vector<uint32_t> afterPrevious;  // positions of the steps whose run in the previous frame it waits for
    std::string lock;                     // empty: none
    std::optional<uint32_t> thread;       // "on": a position among the scenario's threads
    bool background = false;
    uint32_t every = 1;
    double chance = 1;

    uint32_t count = 1;                          // parallelFor, burst
    uint32_t grain = 1;                          // parallelFor
    bool autoGrain = false;                      // the scheduler chooses the ranges; `grain` is then 1
    BurstSource from = BurstSource::MainThread;  // burst
    uint32_t submitters = 1;                     // burst from outside
    uint32_t depth = 1;                          // forkJoin, patterns
    uint32_t fanout = 2;                         // forkJoin, tree
    uint32_t width = 1;                          // patterns
    uint32_t degree = 3;                         // random
    std::optional<Pattern> pattern;              // dag: this or `nodes`
    std::vector<Node> nodes;
    bool prebuilt = false;  // dag: built once, outside the timing

    // Whether it may still be under way when its frame has ended.
    bool OutlivesFrame() const { return background || thread; }
    bool operator==(const Step&) const = default;
};

// A setting that is absent keeps the scheduler's default.
struct SchedulerSettings {
    std::optional<uint32_t> workerCount;
    std::optional<uint32_t> jobCapacity;
    std::optional<uint32_t> stackSize;
    std::optional<uint32_t> maxStacks;
    std::optional<uint32_t> maxLowPriorityWorkers;
    bool pinWorkers = false;
    bool measureTimes = false;

    bool operator==(const SchedulerSettings&) const = default;
};

enum class Limit : uint8_t {
    MinSpeedup,
    MinEfficiency,
    MaxTime,
    MaxCpu,
    MaxOverheadPerTask,
    MaxFrameP50,
    MaxFrameP99,
    MaxFrame,
    MaxFailedJobs,
};

struct Expectation {
    Limit limit = Limit::MinSpeedup;
    double value = 0;  // times are in nanoseconds

    bool IsLeast() const { return limit == Limit::MinSpeedup || limit == Limit::MinEfficiency; }
    bool IsTime() const { return !IsLeast() && limit != Limit::MaxFailedJobs; }
    bool operator==(const Expectation&) const = default;
};

// After reading, steps and nodes are in dependency order, so `after` refers only to earlier ones. WriteScenario accepts
// any order.
struct Scenario {
    std::string name;
    std::string description;
    uint64_t seed = 1;
    std::optional<uint32_t> frames;  // not set: one frame, and no frame times are reported
    double framePeriodNs = 0;
    SchedulerSettings scheduler;
    std::vector<std::string> threads;  // names of the program's own threads, such as a render thread
    std::vector<Step> steps;
    std::vector<Expectation> expectations;

    uint32_t FrameCount() const { return frames.value_or(1); }
    bool operator==(const Scenario&) const = default;
};

}  // namespace chika::bench
