// No scheduler at all: the work alone, on the calling thread. Speedups are measured against this.
#include <chika/profiler/capture.hpp>

#include "engines/failure_flags.hpp"
#include "engines/registry.hpp"

namespace chika::bench {
namespace {

class SerialEngine final : public Engine {
public:
    explicit SerialEngine(Workload& workload) : m_workload(workload), m_flags(workload) {}

    void RunFrame(uint32_t frame) override {
        if (!profiler::IsCapturing()) return m_workload.RunWithoutTasks(frame);
        // A trace has to show the tasks, so they run one by one.
        for (const PlanStep& step : m_workload.GetPlan().steps) {
            if (!step.StartsIn(frame)) continue;
            for (uint32_t vertex = step.firstVertex; vertex < step.endVertex; ++vertex) m_flags.RunWhole(frame, vertex);
        }
    }

private:
    Workload& m_workload;
    FailureFlags m_flags;
};

class SerialMicro final : public Micro {
public:
    explicit SerialMicro(const ShapeTasks& tasks) : m_tasks(tasks) {}

    void Host(const std::function<void()>& measure) override { measure(); }
    void Run() override {
        const Shape& shape = m_tasks.GetShape();
        if (shape.kind == ShapeKind::AutoLoop) return m_tasks(0, shape.tasks);
        for (uint32_t task = 0; task < shape.tasks; ++task) m_tasks(task);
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
