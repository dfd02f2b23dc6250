#include "micro/shapes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "scenario/patterns.hpp"
#include "support/text.hpp"
#include "work/workload.hpp"

namespace chika::bench {

ShapeTasks::ShapeTasks(const Shape& shape, const Calibration& calibration)
    : m_kernel(shape.kind == ShapeKind::InvokedTree ? Kernel::Sleep : Kernel::Compute),
      m_iterations(AmountFor(m_kernel, shape.workNs, calibration)),
      m_scaledIterations(shape.kind == ShapeKind::AutoLoop
                             ? AmountFor(m_kernel, shape.workNs * (1 << kScaleBits), calibration)
                             : m_iterations << kScaleBits),
      m_shape(shape) {
    PrepareKernel(m_kernel);
    if (shape.name.ends_with("queens"))
        PlaceQueens(kOneByOne, [this](const Board& board) { m_solutions.push_back(board); });
    if (shape.kind != ShapeKind::Graph && shape.kind != ShapeKind::PrebuiltGraph) return;
    m_graph.meanTaskNs = shape.workNs;
    Step stencil;
    stencil.pattern = Pattern::Stencil;
    stencil.width = shape.width;
    stencil.depth = shape.tasks / shape.width;
    ExpandPattern(stencil, 0, [this](std::span<const uint32_t> prerequisites) { m_graph.Add(prerequisites); });
}

void ShapeTasks::Watch(const std::function<void()>& run, const std::function<void(uint32_t task)>& watcher) {
    m_watcher = &watcher;
    run();
    m_watcher = nullptr;
}

void ShapeTasks::Verify(const std::function<void()>& run) {
    std::vector<std::atomic<uint32_t>> runs(m_shape.tasks);
    std::atomic<bool> early = false;
    Watch(run, [&](uint32_t task) {
        const auto hasNotRun = [&](uint32_t other) { return runs[other] == 0; };
        if (m_graph.HasEdges() && std::ranges::any_of(m_graph.PrerequisitesOf(task), hasNotRun)) early = true;
        ++runs[task];
    });
    for (uint32_t task = 0; task < m_shape.tasks; ++task) {
        if (runs[task] == 1) continue;
        throw VerificationError(fmt::format("task {} ran {}", task, Counted(runs[task], "time")));
    }
    if (early) throw VerificationError("a task started before its prerequisites had ended");
}

}  // namespace chika::bench
