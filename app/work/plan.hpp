// A Plan is a scenario prepared for running: one flat graph in dependency order, with every cost converted to kernel
// iterations. All engines schedule this same graph, so none spends measured time on interpreting the scenario.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "results/results.hpp"
#include "scenario/scenario.hpp"

namespace chika::bench {

enum class VertexKind : uint8_t {
    Job,   // a job step, or a node of a dag
    Join,  // an empty vertex between two dags, which avoids an edge from each end of one to each root of the other
    // Groups of tasks. Each is the only vertex of its step, except that a node of a dag may be a loop.
    Loop,
    ForkJoin,
    Burst,
};

inline constexpr uint32_t kNoVertex = UINT32_MAX;
inline constexpr uint32_t kNoLock = UINT32_MAX;

struct Vertex {
    uint64_t identity = 0;    // a hash of the seed and the ids, so the order in the file does not matter
    uint64_t amount = 0;      // kernel iterations; in a group, for each task but the last, unless Group::amounts is set
    uint32_t fraction = 0;    // the share of a group's tasks that run one extra iteration, in units of 2^-32
    uint32_t plainTasks = 0;  // how many of a group's first tasks take the fast path: fixed cost, no lock, no failure
    uint32_t firstPrerequisite = 0;
    uint32_t prerequisiteCount = 0;
    // Its last dependent within the same step. A vertex that has none is one of the step's ends, which later steps wait
    // for.
    uint32_t lastDependent = kNoVertex;
    uint32_t step = 0;
    // The index of the tally that counts its tasks for verification. A loop inside a dag has its own tally. Every other
    // vertex uses that of its step.
    uint32_t tally = 0;
    uint32_t lock = kNoLock;  // in Plan::locks
    uint32_t name = 0;        // in Plan::names
    float costNs = 0;         // of a job
    Traits traits;
    VertexKind kind = VertexKind::Job;
    Kernel kernel = Kernel::Compute;
    bool followsPreviousFrame = false;  // it also waits for its step's `previousEnds`

    // Spreads the extra iterations evenly: the first n tasks together run floor(n * fraction / 2^32) of them.
    uint64_t AmountOf(uint32_t task) const {
        return amount + (static_cast<uint32_t>((task + 1) * fraction) < fraction);
    }
    bool IsGroup() const { return kind >= VertexKind::Loop; }
    // The jobs of a burst are detached, so their failure does not reach any dependent.
    bool PassesOnFailure() const { return traits.fail && kind != VertexKind::Burst; }
};

// The tasks of a loop, a fork-join or a burst.
struct Group {
    uint32_t tasks = 0;
    uint32_t items = 0;
    uint32_t grain = 1;
    bool autoGrain = false;  // if set, each item counts as one task
    uint64_t totalAmount = 0;
    uint64_t lastAmount = 0;
    std::vector<uint64_t> amounts{};        // for each task, if their costs are random
    std::vector<uint64_t> amountsBefore{};  // their running totals, for a loop with an automatic grain
};

struct PlanStep {
    Step settings;  // without its nodes
    std::string label;
    uint32_t firstVertex = 0;
    uint32_t endVertex = 0;
    uint32_t tasks = 0;                  // in one run of the step
    double workNs = 0;                   // in one run of the step
    std::vector<uint32_t> ends;          // its vertices that have no dependent in the step
    std::vector<uint32_t> previousEnds;  // the ends of the steps in its "afterPrevious"
    std::vector<bool> drawnFrames;       // whether it starts in each frame; empty unless it has a "chance"

    bool StartsIn(uint32_t frame) const {
        if (!drawnFrames.empty()) return drawnFrames[frame];
        return settings.every == 1 || frame % settings.every == 0;
    }
};

struct Plan {
    uint32_t frames = 1;
    bool reportsFrames = false;
    double framePeriodNs = 0;
    SchedulerSettings scheduler;

    std::vector<PlanStep> steps;
    std::vector<Vertex> vertices;
    std::vector<uint32_t> prerequisites;
    std::vector<Group> groups;  // indexed by Vertex::tally; the entry for a step's plain jobs is empty
    std::vector<std::string> names;
    std::vector<std::string> locks;
    std::vector<std::string> threads;
    double workNs = 0;
    bool hasFailures = false;

    // A prerequisite whose step does not start in the same frame counts as finished.
    std::span<const uint32_t> PrerequisitesOf(const Vertex& vertex) const {
        return {prerequisites.data() + vertex.firstPrerequisite, vertex.prerequisiteCount};
    }
    // The vertices of the frame before that it waits for.
    std::span<const uint32_t> PreviousPrerequisitesOf(const Vertex& vertex, uint32_t frame) const {
        if (!vertex.followsPreviousFrame || frame == 0) return {};
        return steps[vertex.step].previousEnds;
    }
    // Whether a failure propagates between two vertices of one frame. It does not pass to or from a step on one of the
    // program's own threads, because the hand-over only signals that a step has ended.
    bool FailureReaches(const Vertex& from, const Vertex& to) const {
        return from.step == to.step || (!steps[from.step].settings.thread && !steps[to.step].settings.thread);
    }
    bool HasStepsThatOutliveFrames() const {
        return std::ranges::any_of(steps, [](const PlanStep& step) { return step.settings.OutlivesFrame(); });
    }
    const Group& GroupOf(const Vertex& vertex) const { return groups[vertex.tally]; }
    // A join counts as one here, since engines run it like a job.
    uint32_t TasksOf(const Vertex& vertex) const { return vertex.IsGroup() ? GroupOf(vertex).tasks : 1; }
};

Plan MakePlan(Scenario scenario, const Calibration& calibration);

}  // namespace chika::bench
