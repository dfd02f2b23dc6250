#include "work/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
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
        FindEntry(step);
        switch (step.type) {
            case StepType::Job: AddJob(m_identity, m_stepName, step.work, step.traits, {}); break;
            case StepType::Dag: AddDag(step); break;
            case StepType::ParallelFor: AddGroup(VertexKind::Loop, step, step.count, step.grain); break;
            case StepType::ForkJoin: AddGroup(VertexKind::ForkJoin, step, planned.tasks, 1); break;
            case StepType::Burst: AddGroup(VertexKind::Burst, step, planned.tasks, 1); break;
        }
        planned.endVertex = VertexCount();
        planned.workNs = m_stepWorkNs;
        m_plan.workNs += std::round(m_stepWorkNs) * StartCount(step, m_plan.frames);
        step.nodes = std::vector<Node>();
        planned.settings = std::move(step);

        std::vector<uint32_t>& ends = m_ends.emplace_back();
        for (uint32_t vertex = planned.firstVertex; vertex < planned.endVertex; ++vertex) {
            if (m_plan.vertices[vertex].lastDependent == kNoVertex) ends.push_back(vertex);
        }
    }

private:
    uint32_t VertexCount() const { return static_cast<uint32_t>(m_plan.vertices.size()); }

    uint32_t AddName(std::string_view name) {
        m_plan.names.emplace_back(name);
        return static_cast<uint32_t>(m_plan.names.size() - 1);
    }

    // What the step's first tasks wait for: the ends of the steps that it comes after, or a join of those.
    void FindEntry(const Step& step) {
        m_entry.clear();
        for (const uint32_t earlier : step.after)
            m_entry.insert(m_entry.end(), m_ends[earlier].begin(), m_ends[earlier].end());
        const size_t roots = RootCount(step);
        if (m_entry.size() * roots > 4 * (m_entry.size() + roots)) {
            const Traits traits{.priority = step.traits.priority, .failurePolicy = FailurePolicy::Propagate};
            AddVertex(VertexKind::Join, m_identity, AddName("(join)"), traits, {});
            m_entry = {VertexCount() - 1};
        }
        m_firstNode = VertexCount();
    }

    // `after` counts from the step's first node.
    Vertex& AddVertex(VertexKind kind, uint64_t identity, uint32_t name, Traits traits,
                      std::span<const uint32_t> after) {
        auto& prerequisites = m_plan.prerequisites;
        Vertex vertex{.identity = identity, .name = name, .traits = traits, .kind = kind};
        vertex.step = static_cast<uint32_t>(m_plan.steps.size() - 1);
        vertex.firstPrerequisite = static_cast<uint32_t>(prerequisites.size());
        if (after.empty()) prerequisites.insert(prerequisites.end(), m_entry.begin(), m_entry.end());
        for (const uint32_t node : after) prerequisites.push_back(m_firstNode + node);
        if (prerequisites.size() > size_t{2} * kMaxDependencies) {
            throw InputError("the steps' dependencies are over the limit of " + FormatCount(kMaxDependencies));
        }
        vertex.prerequisiteCount = static_cast<uint32_t>(prerequisites.size()) - vertex.firstPrerequisite;
        for (const uint32_t prerequisite : m_plan.PrerequisitesOf(vertex)) {
            Vertex& earlier = m_plan.vertices[prerequisite];
            if (earlier.step == vertex.step) earlier.lastDependent = VertexCount();
        }
        m_plan.hasFailures |= traits.fail;
        return m_plan.vertices.emplace_back(vertex);
    }

    // Carries the rounding over to the step's next task, or tasks of a few iterations would do too much or too little.
    uint64_t TakeAmount(Kernel kernel, double costNs) {
        auto& [spentNs, taken] = m_rounding[static_cast<size_t>(kernel)];
        spentNs += costNs;
        const uint64_t before = std::exchange(taken, AmountFor(kernel, spentNs, m_calibration));
        return taken - before;
    }

    void AddJob(uint64_t identity, uint32_t name, const Work& work, Traits traits, std::span<const uint32_t> after) {
        Random random(identity);
        const double costNs = DrawCost(work, random);
        Vertex& vertex = AddVertex(VertexKind::Job, identity, name, traits, after);
        vertex.kernel = work.kernel;
        vertex.costNs = static_cast<float>(costNs);
        vertex.amount = TakeAmount(work.kernel, costNs);
        m_stepWorkNs += costNs;
    }

    void AddDag(const Step& step) {
        if (step.pattern) {
            ExpandPattern(step, m_identity, [&](std::span<const uint32_t> after) {
                AddJob(IdentityOf(m_identity, "", VertexCount() - m_firstNode), m_stepName, step.work, step.traits,
                       after);
            });
        }
        for (const Node& node : step.nodes) {
            const std::string& name = node.name.empty() ? node.id : node.name;
            AddJob(IdentityOf(m_identity, node.id, VertexCount() - m_firstNode),
                   name.empty() ? m_stepName : AddName(name), node.work, node.traits, node.after);
        }
    }

    // Random costs are drawn for each item, so that the total is the same at every grain.
    void AddGroup(VertexKind kind, const Step& step, uint32_t items, uint32_t grain) {
        PlanStep& planned = m_plan.steps.back();
        const uint32_t lastItems = items - (planned.tasks - 1) * grain;
        Vertex& vertex = AddVertex(kind, m_identity, m_stepName, step.traits, {});
        vertex.kernel = step.work.kernel;
        if (step.work.distribution == Distribution::Fixed) {
            const uint64_t others = planned.tasks - 1;
            const uint64_t ofOthers = TakeAmount(vertex.kernel, step.work.timeNs * (items - lastItems));
            if (others > 0) {
                vertex.amount = ofOthers / others;
                vertex.fraction = static_cast<uint32_t>(((ofOthers % others << 32) + others - 1) / others);
            }
            planned.lastAmount = TakeAmount(vertex.kernel, step.work.timeNs * lastItems);
            planned.totalAmount = ofOthers + planned.lastAmount;
            vertex.plainTasks = step.traits.fail ? 0 : planned.tasks - 1;
            m_stepWorkNs = step.work.timeNs * items;
            return;
        }
        Random random(m_identity);
        planned.amounts.resize(planned.tasks);
        for (uint32_t task = 0; task < planned.tasks; ++task) {
            double costNs = 0;
            for (uint32_t left = task + 1 == planned.tasks ? lastItems : grain; left > 0; --left) {
                costNs += DrawCost(step.work, random);
            }
            planned.amounts[task] = TakeAmount(vertex.kernel, costNs);
            planned.totalAmount += planned.amounts[task];
            m_stepWorkNs += costNs;
        }
        planned.lastAmount = planned.amounts.back();
        if (!step.autoGrain) return;
        planned.amountsBefore.resize(planned.tasks);
        std::exclusive_scan(planned.amounts.begin(), planned.amounts.end(), planned.amountsBefore.begin(), uint64_t{0});
    }

    Plan& m_plan;
    uint64_t m_seed;
    const Calibration& m_calibration;
    std::vector<std::vector<uint32_t>> m_ends;  // of each step so far

    // Of the step being added.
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
    PlanBuilder builder(plan, scenario.seed, calibration);
    for (Step& step : scenario.steps) builder.AddStep(std::move(step));
    return plan;
}

}  // namespace chika::bench
