#include "work/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

#include "scenario/patterns.hpp"
#include "scenario/size.hpp"
#include "scenario/words.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "work/costs.hpp"
#include "work/kernels.hpp"

namespace chika::bench {
namespace {

uint64_t IdentityOf(uint64_t owner, std::string_view id, size_t position) {
    return id.empty() ? Mix(owner + (position + 1) * kGoldenStep) : HashText(owner, id);
}

size_t RootCount(const Step& step) {
    if (step.type != StepType::Dag) return 1;
    if (!step.pattern) return std::ranges::count_if(step.nodes, [](const Node& node) { return node.after.empty(); });
    if (step.pattern == Pattern::Tree || step.pattern == Pattern::Wavefront) return 1;
    return step.pattern == Pattern::Random && step.degree == 0 ? size_t{step.width} * step.depth : step.width;
}

// Picks exactly StartCount frames, so that every seed gives the same amount of work. Each set of them is equally
// likely.
std::vector<bool> DrawFrames(const Step& step, uint32_t frames, uint64_t identity) {
    Random random(HashText(identity, "chance"));
    std::vector<bool> drawn(frames);
    uint32_t wanted = StartCount(step, frames);
    for (uint32_t frame = 0, left = EligibleFrames(step, frames); left > 0; frame += step.every, --left) {
        drawn[frame] = random.Below(left) < wanted;
        if (drawn[frame]) --wanted;
    }
    return drawn;
}

// The description of a job or a group, taken from either a step or a node.
struct VertexSource {
    uint64_t identity;
    uint32_t name;
    Work work;
    Traits traits;
    uint32_t lock = kNoLock;
    std::span<const uint32_t> after{};  // counted from the step's first node
};

class PlanBuilder {
public:
    PlanBuilder(Plan& plan, uint64_t seed, const Calibration& calibration)
        : m_plan(plan), m_seed(Mix(seed)), m_calibration(calibration) {}

    void AddStep(Step step) {
        const size_t position = m_plan.steps.size();
        m_identity = IdentityOf(m_seed, step.id, position);
        m_stepName = AddName(!step.name.empty() ? step.name : !step.id.empty() ? step.id : WordFor(step.type));
        m_stepWorkNs = 0;
        m_rounding = {};

        PlanStep& planned = m_plan.steps.emplace_back();
        planned.label = step.id.empty() ? fmt::format("step {} ({})", position + 1, Quoted(m_plan.names[m_stepName]))
                                        : "step " + Quoted(step.id);
        planned.tasks = static_cast<uint32_t>(SizeOf(step).tasks);
        planned.firstVertex = VertexCount();
        if (step.chance < 1) planned.drawnFrames = DrawFrames(step, m_plan.frames, m_identity);
        FindEntry(step);
        const VertexSource source{m_identity, m_stepName, step.work, step.traits, LockNamed(step.lock)};
        switch (step.type) {
            case StepType::Job: AddJob(source); break;
            case StepType::Dag: AddDag(step, source); break;
            case StepType::ParallelFor: AddGroup(VertexKind::Loop, source, LoopOf(step), position); break;
            case StepType::ForkJoin:
                AddGroup(VertexKind::ForkJoin, source, {planned.tasks, planned.tasks}, position);
                break;
            case StepType::Burst: AddGroup(VertexKind::Burst, source, {planned.tasks, planned.tasks}, position); break;
        }
        planned.endVertex = VertexCount();
        planned.workNs = m_stepWorkNs;
        m_plan.workNs += std::round(m_stepWorkNs) * StartCount(step, m_plan.frames);
        step.nodes = std::vector<Node>();
        planned.settings = std::move(step);

        for (uint32_t vertex = planned.firstVertex; vertex < planned.endVertex; ++vertex) {
            if (m_plan.vertices[vertex].lastDependent == kNoVertex) planned.ends.push_back(vertex);
        }
    }

    // Call this last, since a step may wait for the previous run of a later one.
    void LinkToPreviousFrame() {
        double dependencies = 0;
        for (PlanStep& step : m_plan.steps) {
            if (step.settings.afterPrevious.empty()) continue;
            step.previousEnds = EndsOf(step.settings.afterPrevious);
            const auto isInStep = [&](uint32_t vertex) { return vertex >= step.firstVertex; };
            for (uint32_t index = step.firstVertex; index < step.endVertex; ++index) {
                Vertex& vertex = m_plan.vertices[index];
                vertex.followsPreviousFrame = std::ranges::none_of(m_plan.PrerequisitesOf(vertex), isInStep);
                if (vertex.followsPreviousFrame) dependencies += static_cast<double>(step.previousEnds.size());
            }
            if (dependencies > kMaxDependencies) RefuseDependencies();
        }
    }

private:
    uint32_t VertexCount() const { return static_cast<uint32_t>(m_plan.vertices.size()); }

    [[noreturn]] static void RefuseDependencies() {
        throw InputError("the steps' dependencies are over the limit of " + FormatCount(kMaxDependencies));
    }

    template <class Item>
    static Group LoopOf(const Item& loop) {
        return {ChunkCount(loop.count, loop.grain), loop.count, loop.grain, loop.autoGrain};
    }

    uint32_t AddName(std::string_view name) {
        m_plan.names.emplace_back(name);
        return static_cast<uint32_t>(m_plan.names.size() - 1);
    }

    uint32_t LockNamed(const std::string& name) {
        if (name.empty()) return kNoLock;
        const auto [entry, isNew] = m_locks.try_emplace(name, static_cast<uint32_t>(m_plan.locks.size()));
        if (isNew) m_plan.locks.push_back(name);
        return entry->second;
    }

    std::vector<uint32_t> EndsOf(std::span<const uint32_t> steps) const {
        std::vector<uint32_t> ends;
        for (const uint32_t step : steps)
            ends.insert(ends.end(), m_plan.steps[step].ends.begin(), m_plan.steps[step].ends.end());
        return ends;
    }

    // Finds the vertices that the step's roots wait for. These are the ends of its prerequisite steps, or a single join
    // vertex if that saves many edges.
    void FindEntry(const Step& step) {
        m_entry = EndsOf(step.after);
        const size_t roots = RootCount(step);
        if (m_entry.size() * roots > 4 * (m_entry.size() + roots)) {
            const Traits traits{.priority = step.traits.priority, .failurePolicy = FailurePolicy::Propagate};
            AddVertex(VertexKind::Join, {m_identity, AddName("(join)"), {}, traits});
            m_entry = {VertexCount() - 1};
        }
        m_firstNode = VertexCount();
    }

    Vertex& AddVertex(VertexKind kind, const VertexSource& source) {
        auto& prerequisites = m_plan.prerequisites;
        Vertex vertex{.identity = source.identity,
                      .lock = source.lock,
                      .name = source.name,
                      .traits = source.traits,
                      .kind = kind,
                      .kernel = source.work.kernel};
        vertex.tally = vertex.step = static_cast<uint32_t>(m_plan.steps.size() - 1);
        vertex.firstPrerequisite = static_cast<uint32_t>(prerequisites.size());
        if (source.after.empty()) prerequisites.insert(prerequisites.end(), m_entry.begin(), m_entry.end());
        for (const uint32_t node : source.after) prerequisites.push_back(m_firstNode + node);
        if (prerequisites.size() > size_t{2} * kMaxDependencies) RefuseDependencies();
        vertex.prerequisiteCount = static_cast<uint32_t>(prerequisites.size()) - vertex.firstPrerequisite;
        for (const uint32_t prerequisite : m_plan.PrerequisitesOf(vertex)) {
            Vertex& earlier = m_plan.vertices[prerequisite];
            if (earlier.step == vertex.step) earlier.lastDependent = VertexCount();
        }
        m_plan.hasFailures |= source.traits.fail;
        return m_plan.vertices.emplace_back(vertex);
    }

    // Converts a cost to iterations, and carries the rounding error over to the step's next task. Otherwise the error
    // would add up over many tasks of a few iterations each.
    uint64_t TakeAmount(Kernel kernel, double costNs) {
        auto& [spentNs, taken] = m_rounding[static_cast<size_t>(kernel)];
        spentNs += costNs;
        const uint64_t before = std::exchange(taken, AmountFor(kernel, spentNs, m_calibration));
        return taken - before;
    }

    void AddJob(const VertexSource& source) {
        Random random(source.identity);
        const double costNs = DrawCost(source.work, random);
        Vertex& vertex = AddVertex(VertexKind::Job, source);
        vertex.costNs = static_cast<float>(costNs);
        vertex.amount = TakeAmount(vertex.kernel, costNs);
        m_stepWorkNs += costNs;
    }

    void AddDag(const Step& step, VertexSource source) {
        if (step.pattern) {
            ExpandPattern(step, m_identity, [&](std::span<const uint32_t> after) {
                source.identity = IdentityOf(m_identity, "", VertexCount() - m_firstNode);
                source.after = after;
                AddJob(source);
            });
        }
        for (const Node& node : step.nodes) {
            const std::string& name = node.name.empty() ? node.id : node.name;
            source = {IdentityOf(m_identity, node.id, VertexCount() - m_firstNode),
                      name.empty() ? m_stepName : AddName(name),
                      node.work,
                      node.traits,
                      LockNamed(node.lock),
                      node.after};
            if (node.count == 0) {
                AddJob(source);
            } else {
                m_plan.groups.emplace_back();
                AddGroup(VertexKind::Loop, source, LoopOf(node), m_plan.groups.size() - 1);
            }
        }
    }

    void AddGroup(VertexKind kind, const VertexSource& source, Group group, size_t tally) {
        Vertex& vertex = AddVertex(kind, source);
        vertex.tally = static_cast<uint32_t>(tally);
        if (source.work.distribution == Distribution::Fixed) {
            ShareOutEvenly(source.work.timeNs, vertex, group);
        } else {
            DrawAmounts(source, group);
        }
        m_plan.groups[tally] = std::move(group);
    }

    static uint32_t ItemsOfLastTask(const Group& group) { return group.items - (group.tasks - 1) * group.grain; }

    void ShareOutEvenly(double itemNs, Vertex& vertex, Group& group) {
        const uint64_t others = group.tasks - 1;
        const uint64_t ofOthers = TakeAmount(vertex.kernel, itemNs * (group.items - ItemsOfLastTask(group)));
        if (others > 0) {
            vertex.amount = ofOthers / others;
            vertex.fraction = static_cast<uint32_t>(((ofOthers % others << 32) + others - 1) / others);
        }
        group.lastAmount = TakeAmount(vertex.kernel, itemNs * ItemsOfLastTask(group));
        group.totalAmount = ofOthers + group.lastAmount;
        vertex.plainTasks = vertex.traits.fail || vertex.lock != kNoLock ? 0 : group.tasks - 1;
        m_stepWorkNs += itemNs * group.items;
    }

    // Random costs are drawn for each item, so that the total is the same at every grain.
    void DrawAmounts(const VertexSource& source, Group& group) {
        Random random(source.identity);
        group.amounts.resize(group.tasks);
        for (uint32_t task = 0; task < group.tasks; ++task) {
            double costNs = 0;
            for (uint32_t left = task + 1 == group.tasks ? ItemsOfLastTask(group) : group.grain; left > 0; --left) {
                costNs += DrawCost(source.work, random);
            }
            group.amounts[task] = TakeAmount(source.work.kernel, costNs);
            group.totalAmount += group.amounts[task];
            m_stepWorkNs += costNs;
        }
        group.lastAmount = group.amounts.back();
        if (!group.autoGrain) return;
        group.amountsBefore.resize(group.tasks);
        std::exclusive_scan(group.amounts.begin(), group.amounts.end(), group.amountsBefore.begin(), uint64_t{0});
    }

    Plan& m_plan;
    uint64_t m_seed;
    const Calibration& m_calibration;
    std::map<std::string, uint32_t> m_locks;

    // The state of the step that is being added.
    uint64_t m_identity = 0;
    uint32_t m_stepName = 0;
    uint32_t m_firstNode = 0;
    double m_stepWorkNs = 0;
    std::array<std::pair<double, uint64_t>, KernelAmounts().size()> m_rounding{};  // for each kernel
    std::vector<uint32_t> m_entry;
};

}  // namespace

Plan MakePlan(Scenario scenario, const Calibration& calibration) {
    Plan plan;
    plan.frames = scenario.FrameCount();
    plan.reportsFrames = scenario.frames || scenario.framePeriodNs > 0;
    plan.framePeriodNs = scenario.framePeriodNs;
    plan.scheduler = scenario.scheduler;
    plan.threads = scenario.threads;
    plan.groups.resize(scenario.steps.size());
    PlanBuilder builder(plan, scenario.seed, calibration);
    for (Step& step : scenario.steps) builder.AddStep(std::move(step));
    builder.LinkToPreviousFrame();
    return plan;
}

}  // namespace chika::bench
