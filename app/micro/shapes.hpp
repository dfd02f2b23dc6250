// The workloads of the microbenchmarks, which are called shapes. Unlike a scenario's tasks, their tasks record nothing
// while they are timed, so an empty job really is empty. The same code is verified in a separate, untimed run.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "micro/tree_searches.hpp"
#include "work/kernels.hpp"
#include "work/task_graph.hpp"

namespace chika::bench {

enum class ShapeKind {
    ForkJoin,
    InvokedForkJoin,  // fork-join through the scheduler's Invoke, if it has one
    InvokedTree,      // a binary tree of Invoke calls, whose leaves sleep
    Burst,
    Graph,
    PrebuiltGraph,
    Loop,
    AutoLoop,     // its tasks are items, which the scheduler cuts into ranges
    NestedLoops,  // a tree search, with an automatic loop at each level
    HalvedLoops,  // the same search, with each loop split by recursive forks
    LoneJob,
};

struct Shape {
    std::string_view name;
    ShapeKind kind;
    uint32_t tasks;
    double workNs = 0;   // of each task
    uint32_t width = 1;  // of a graph, which has the scenarios' pattern "stencil"
};

inline constexpr uint32_t kFibonacciArgument = 25;

inline constexpr Shape kShapes[] = {
    {"fork-join", ShapeKind::ForkJoin, 121'392},  // the calls of fib(25) that fork
    {"burst", ShapeKind::Burst, 30'000},
    {"chain", ShapeKind::Graph, 20'000},
    {"stencil", ShapeKind::Graph, 16'000, 0, 16},
    {"prebuilt-stencil", ShapeKind::PrebuiltGraph, 16'000, 0, 16},
    {"small-loop", ShapeKind::Loop, 4096 / 128, 4700.0 / (4096 / 128.0)},
    {"small-jobs", ShapeKind::Burst, 128, 1000},
    {"invoked-fork-join", ShapeKind::InvokedForkJoin, 121'392},
    {"sleeping-tree", ShapeKind::InvokedTree, 8, 2e6},
    {"auto-loop-500ns", ShapeKind::AutoLoop, 256, 500.0 / 256},
    {"auto-loop-5us", ShapeKind::AutoLoop, 4096, 5e3 / 4096},
    {"auto-loop-130us", ShapeKind::AutoLoop, 32'768, 130e3 / 32'768},
    {"queens", ShapeKind::NestedLoops, kQueensSolutions},
    {"halved-queens", ShapeKind::HalvedLoops, kQueensSolutions},
    {"skynet", ShapeKind::NestedLoops, kSkynetLeaves},
    {"halved-skynet", ShapeKind::HalvedLoops, kSkynetLeaves},
};

// Returns the first item of share number `share`, when `count` items are split into `shares` equal shares.
constexpr uint32_t ShareStart(uint32_t count, uint32_t share, uint32_t shares) {
    return static_cast<uint32_t>(uint64_t{count} * share / shares);
}

// The single job that the benchmarks of an idle pool submit.
inline constexpr Shape kLoneJob{"lone-job", ShapeKind::LoneJob, 1};

// The body of a shape's tasks. Every thread reads it, so it has its cache lines to itself.
class alignas(128) ShapeTasks {
public:
    ShapeTasks(const Shape& shape, const Calibration& calibration);

    void operator()(uint32_t task) const {
        if (m_iterations > 0) RunKernel(m_kernel, m_iterations);
        if (m_watcher != nullptr) [[unlikely]]
            (*m_watcher)(task);
    }
    // Runs a range of tasks in one call of the kernel. The total work is the same however the loop is split.
    void operator()(uint32_t begin, uint32_t end) const {
        RunKernel(m_kernel, (end * m_scaledIterations >> kScaleBits) - (begin * m_scaledIterations >> kScaleBits));
        if (m_watcher == nullptr) [[likely]]
            return;
        for (uint32_t task = begin; task < end; ++task) (*m_watcher)(task);
    }
    // Runs a tree search, whose tasks are its leaves.
    template <class ForEach>
    void Search(const ForEach& forEach) const {
        if (m_solutions.empty()) return Skynet(forEach, *this);
        PlaceQueens(forEach, [this](const Board& board) {
            (*this)(static_cast<uint32_t>(std::ranges::lower_bound(m_solutions, board) - m_solutions.begin()));
        });
    }
    void Submitting(uint32_t /*task*/) const {}

    const Shape& GetShape() const { return m_shape; }
    const TaskGraph& Graph() const { return m_graph; }

    // Calls `run`, during which each task calls `watcher` as it ends.
    void Watch(const std::function<void()>& run, const std::function<void(uint32_t task)>& watcher);
    // Throws VerificationError unless `run` runs each task once, after its prerequisites.
    void Verify(const std::function<void()>& run);

private:
    static constexpr int kScaleBits = 16;

    Kernel m_kernel;
    uint64_t m_iterations;
    uint64_t m_scaledIterations;  // m_iterations in fixed point; only an automatic loop has a fractional part
    const std::function<void(uint32_t)>* m_watcher = nullptr;
    Shape m_shape;
    TaskGraph m_graph;
    std::vector<Board> m_solutions;  // the sorted solutions of the N-queens problem
};

// A shape on one scheduler.
class Micro {
public:
    virtual ~Micro() = default;

    // Works like Engine::Host: call the other functions from inside `measure`.
    virtual void Host(const std::function<void()>& measure) = 0;
    // Runs every task and waits for it. A lone job is only submitted, so that another thread runs it.
    virtual void Run() = 0;
    virtual void FinishLoneJob() = 0;
};

}  // namespace chika::bench
