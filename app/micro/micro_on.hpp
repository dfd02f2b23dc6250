#pragma once

#include <array>
#include <functional>

#include "micro/shapes.hpp"

namespace chika::bench {

// Runs each microbenchmark shape on any scheduler. engines/scheduler.hpp describes the Scheduler interface.
template <class Scheduler>
class MicroOn final : public Micro {
public:
    MicroOn(const ShapeTasks& tasks, uint32_t threads) : m_tasks(tasks), m_scheduler(threads) {}

    void Host(const std::function<void()>& measure) override {
        m_scheduler.Host(m_tasks.GetShape().kind == ShapeKind::LoneJob, measure);
    }

    void Run() override {
        const Shape& shape = m_tasks.GetShape();
        switch (shape.kind) {
            case ShapeKind::ForkJoin: return m_scheduler.Root([this] { Fibonacci<false>(kFibonacciArgument, 0); });
            case ShapeKind::InvokedForkJoin:
                return m_scheduler.Root([this] { Fibonacci<true>(kFibonacciArgument, 0); });
            case ShapeKind::InvokedTree: return m_scheduler.Root([&] { Halve(0, shape.tasks, m_tasks); });
            case ShapeKind::Burst: return m_scheduler.Spawn(shape.tasks, m_tasks);
            case ShapeKind::Graph: return m_scheduler.RunGraph(m_tasks.Graph(), m_tasks);
            case ShapeKind::PrebuiltGraph:
                if (!m_prebuilt) m_prebuilt = m_scheduler.Prebuild(m_tasks.Graph(), m_tasks);
                return m_prebuilt();
            case ShapeKind::Loop: return m_scheduler.Loop(shape.tasks, true, m_tasks);
            case ShapeKind::AutoLoop: return m_scheduler.AutoLoop(shape.tasks, true, m_tasks);
            case ShapeKind::NestedLoops:
                return m_scheduler.Root(
                    [this] { m_tasks.Search([this](uint32_t count, const auto& body) { NestedLoop(count, body); }); });
            case ShapeKind::HalvedLoops:
                return m_scheduler.Root(
                    [this] { m_tasks.Search([this](uint32_t count, const auto& body) { Halve(0, count, body); }); });
            case ShapeKind::LoneJob: return m_scheduler.Detach(m_tasks, 0);
        }
    }

    void FinishLoneJob() override { m_scheduler.FinishDetached(); }

private:
    // How many tasks fib(n) spawns.
    static constexpr auto kForks = [] {
        std::array<uint32_t, kFibonacciArgument + 1> forks{};
        for (size_t n = 2; n < forks.size(); ++n) forks[n] = 1 + forks[n - 1] + forks[n - 2];
        return forks;
    }();

    struct Call {
        uint32_t n, task, result;
    };

    template <bool Invoked, class First, class Second>
    void Fork(const First& first, const Second& second) {
        if constexpr (Invoked && requires { m_scheduler.Invoke(first, second); }) {
            m_scheduler.Invoke(first, second);
        } else {
            m_scheduler.Fork(first, second);
        }
    }

    // This call's tasks are numbered from `task`. The spawned lambda captures only two pointers, so that every library
    // can store it without an allocation.
    template <bool Invoked>
    uint32_t Fibonacci(uint32_t n, uint32_t task) {
        if (n < 2) return n;
        Call first{n - 1, task, 0};
        uint32_t second = 0;
        Fork<Invoked>(
            [this, &first] {
                m_tasks(first.task);
                first.result = Fibonacci<Invoked>(first.n, first.task + 1);
            },
            [&] { second = Fibonacci<Invoked>(n - 2, task + 1 + kForks[n - 1]); });
        return first.result + second;
    }

    template <class Body>
    void Halve(uint32_t first, uint32_t count, const Body& body) {
        if (count == 1) return body(first);
        const uint32_t half = count / 2;
        Fork<true>([this, first, half, &body] { Halve(first, half, body); },
                   [&] { Halve(first + half, count - half, body); });
    }

    template <class Body>
    void NestedLoop(uint32_t count, const Body& body) {
        m_scheduler.AutoLoop(count, false, [&body](uint32_t begin, uint32_t end) {
            for (uint32_t index = begin; index < end; ++index) body(index);
        });
    }

    const ShapeTasks& m_tasks;
    alignas(128) Scheduler m_scheduler;
    std::function<void()> m_prebuilt;
};

}  // namespace chika::bench
