#include "engines/chika_graph.hpp"

#include "engines/chika_setup.hpp"
#include "engines/engine.hpp"

namespace chika::bench {

PrebuiltStep::PrebuiltStep(Workload& workload, const PlanStep& step, std::span<const uint32_t> names)
    : m_workload(workload) {
    const Plan& plan = workload.GetPlan();
    if (plan.hasFailures) throw Unsupported("a prebuilt graph fails as a whole, so it cannot skip the right tasks");
    for (uint32_t index = step.firstVertex; index < step.endVertex; ++index) {
        const Vertex& vertex = plan.vertices[index];
        const jobs::JobGraph::Node node = AddNode(index, names[vertex.name]);
        for (const uint32_t before : plan.PrerequisitesOf(vertex)) {
            if (before >= step.firstVertex) m_graph.AddDependency({before - step.firstVertex}, node);
            // All roots of a step have the same prerequisites, so those of the first vertex are enough.
            if (index == step.firstVertex) m_entry.push_back(before);
        }
    }
    m_graph.Compile();
}

jobs::JobGraph::Node PrebuiltStep::AddNode(uint32_t index, uint32_t name) {
    const Vertex& vertex = m_workload.GetPlan().vertices[index];
    const jobs::JobOptions options = OptionsFor(vertex.traits);
    if (!vertex.IsGroup()) return m_graph.Add(name, [this, index] { m_workload.RunJob(m_frame, index); }, options);
    const Group& loop = m_workload.GetPlan().GroupOf(vertex);
    if (loop.autoGrain) {
        const auto items = [this, index](jobs::ParallelForRange range) {
            m_workload.RunItems(m_frame, index, range.begin, range.end);
        };
        return m_graph.AddLoop(name, loop.items, jobs::kAutoGrain, items, options);
    }
    const auto chunk = [this, index](jobs::ParallelForRange range) {
        m_workload.RunTask(m_frame, index, range.chunkIndex);
    };
    return m_graph.AddLoop(name, loop.items, loop.grain, chunk, options);
}

jobs::JobHandle PrebuiltStep::Run(jobs::JobSystem& system, uint32_t frame, jobs::Prerequisites after) {
    m_frame = frame;
    return m_graph.Run(system, after);
}

}  // namespace chika::bench
