// No scheduler at all: the tasks in dependency order on the calling thread. Speedups are measured against this.
#include <algorithm>
#include <vector>

#include "engines/registry.hpp"

namespace chika::bench {
namespace {

class SerialEngine final : public Engine {
public:
    explicit SerialEngine(Workload& workload)
        : m_workload(workload), m_plan(workload.GetPlan()), m_failed(m_plan.vertices.size()) {}

    void RunFrame(uint32_t frame) override {
        if (m_plan.hasFailures) std::ranges::fill(m_failed, false);
        for (const PlanStep& step : m_plan.steps) {
            if (!step.StartsIn(frame)) continue;
            for (uint32_t index = step.firstVertex; index < step.endVertex; ++index) Run(frame, step, index);
        }
    }

private:
    bool IsSkipped(const Vertex& vertex) const {
        return m_plan.hasFailures && vertex.traits.failurePolicy != FailurePolicy::RunAnyway &&
               std::ranges::any_of(m_plan.PrerequisitesOf(vertex), [&](uint32_t index) { return m_failed[index]; });
    }

    void Run(uint32_t frame, const PlanStep& step, uint32_t index) {
        const Vertex& vertex = m_plan.vertices[index];
        try {
            if (IsSkipped(vertex)) {
                m_failed[index] = true;
            } else if (vertex.IsGroup()) {
                for (uint32_t task = 0; task < step.tasks; ++task) m_workload.RunTask(frame, index, task);
            } else {
                m_workload.RunJob(frame, index);
            }
        } catch (const PlannedFailure&) {
            m_failed[index] = vertex.PassesOnFailure();
        }
    }

    Workload& m_workload;
    const Plan& m_plan;
    std::vector<uint8_t> m_failed;
};

class SerialMicro final : public Micro {
public:
    explicit SerialMicro(const ShapeTasks& tasks) : m_tasks(tasks) {}

    void Host(const std::function<void()>& measure) override { measure(); }
    void Run() override {
        for (uint32_t task = 0; task < m_tasks.GetShape().tasks; ++task) m_tasks(task);
    }
    void FinishLoneJob() override {}

private:
    const ShapeTasks& m_tasks;
};

}  // namespace

std::unique_ptr<Micro> MakeSerialMicro(const ShapeTasks& tasks, uint32_t /*threads*/) {
    return std::make_unique<SerialMicro>(tasks);
}

std::unique_ptr<Engine> MakeSerialEngine(Workload& workload, uint32_t /*threads*/) {
    return std::make_unique<SerialEngine>(workload);
}

}  // namespace chika::bench
