#include <fmt/format.h>

#include <atomic>
#include <chika/profiler.hpp>
#include <thread>

#include "engines/registry.hpp"
#include "gbench/gbench.hpp"
#include "gbench/session.hpp"
#include "measure/steady.hpp"
#include "results/summary.hpp"
#include "support/platform/clocks.hpp"
#include "support/platform/system.hpp"

namespace chika::bench {
namespace {

constexpr double kFramePeriodNs = 16e6;

// A warm pool that has passed verification, and how to time it.
class MicroFixture final : public Fixture {
public:
    using Timing = void (*)(benchmark::State&, Micro&, ShapeTasks&);

    MicroFixture(const Shape& shape, const EngineKind& engine, uint32_t threads, const Calibration& calibration,
                 Timing timing)
        : m_tasks(shape, calibration), m_micro(engine.createMicro(m_tasks, threads)), m_timing(timing) {
        const auto run = [&] {
            m_micro->Run();
            if (shape.kind == ShapeKind::LoneJob) m_micro->FinishLoneJob();
        };
        m_micro->Host([&] {
            const double end = NowNs() + Effort().warmUpNs;
            m_tasks.Verify(run);
            SpreadThreads();
            while (NowNs() < end) run();
        });
    }

    void Measure(benchmark::State& state) override {
        m_micro->Host([&] { m_timing(state, *m_micro, m_tasks); });
    }

private:
    ShapeTasks m_tasks;
    std::unique_ptr<Micro> m_micro;
    Timing m_timing;
};

void TimeShape(benchmark::State& state, Micro& micro, ShapeTasks& tasks) {
    // Workers may have fallen asleep since the last call.
    constexpr double kWakingNs = 200e3;
    for (const double end = NowNs() + kWakingNs; tasks.GetShape().workNs > 0 && NowNs() < end;) micro.Run();
    for ([[maybe_unused]] auto iteration : state) micro.Run();
    state.SetItemsProcessed(state.iterations() * tasks.GetShape().tasks);
}

void TimeRecorded(benchmark::State& state, Micro& micro, ShapeTasks& tasks) {
    profiler::StartCapture({.ring = true});
    micro.Run();  // touches the buffers
    TimeShape(state, micro, tasks);
    profiler::StopCapture();
}

// The caller keeps its core, as a main thread with more to do would, so a worker has to take the job.
void TimeWaking(benchmark::State& state, Micro& micro, ShapeTasks& tasks) {
    std::vector<double> delaysNs;
    std::atomic<double> startedNs = 0;
    const auto repeat = [&] {
        for ([[maybe_unused]] auto iteration : state) {
            SleepFor(kFramePeriodNs);
            startedNs = 0;
            const double scheduledNs = NowNs();
            micro.Run();
            while (startedNs == 0) std::this_thread::yield();
            micro.FinishLoneJob();
            state.SetIterationTime(delaysNs.emplace_back(startedNs - scheduledNs) * 1e-9);
        }
    };
    tasks.Watch(repeat, [&](uint32_t /*task*/) { startedNs = NowNs(); });
    state.counters["p50_ns"] = Median(delaysNs);
    state.counters["p99_ns"] = Quantile(delaysNs, 0.99);
    state.counters["worst_ns"] = Quantile(delaysNs, 1);
}

// The clock starts as the last job ends, so it includes any spinning before the workers sleep.
void TimeIdling(benchmark::State& state, Micro& micro, ShapeTasks& /*tasks*/) {
    micro.Run();
    micro.FinishLoneJob();
    for ([[maybe_unused]] auto iteration : state) SleepFor(kFramePeriodNs);
}

void TimeTrickle(benchmark::State& state, Micro& micro, ShapeTasks& /*tasks*/) {
    for ([[maybe_unused]] auto iteration : state) {
        micro.Run();
        SleepFor(kFramePeriodNs);
        micro.FinishLoneJob();
    }
}

class PlainThreads final : public Fixture {
public:
    PlainThreads(uint32_t threads, const Calibration& calibration) : m_threads(threads), m_calibration(calibration) {}

    void Measure(benchmark::State& state) override {
        std::vector<double> speedups;
        for ([[maybe_unused]] auto iteration : state) speedups.push_back(PlainThreadSpeedup(m_threads, m_calibration));
        state.counters["speedup"] = Median(speedups);
    }

private:
    uint32_t m_threads;
    Calibration m_calibration;
};

void RegisterEngine(const EngineKind& engine, uint32_t threads, const Shape& shape, const Calibration& calibration) {
    const auto add = [&](std::string_view name, MicroFixture::Timing timing) -> Registered& {
        return Register(fmt::format("{}/{}/threads:{}", name, engine.name, threads), [=, &shape, &engine] {
            return std::make_unique<MicroFixture>(shape, engine, threads, calibration, timing);
        });
    };
    // On a peer it would be the plain fork-join again.
    if (shape.kind == ShapeKind::InvokedForkJoin && engine.name != kChikaEngine) return;
    if (shape.kind != ShapeKind::LoneJob) {
        if (shape.kind != ShapeKind::PrebuiltGraph || engine.prebuildsGraphs) add(shape.name, TimeShape).UseRealTime();
        if (engine.name == kChikaEngine &&
            (shape.name == "fork-join" || shape.name == "burst" || shape.name == "chain")) {
            add(fmt::format("recorded-{}", shape.name), TimeRecorded).UseRealTime();
        }
    } else if (threads > 1) {
        // A fixed count: the pauses are not in the time by which Google Benchmark would choose one.
        add("wake", TimeWaking).UseManualTime()->Iterations(100);
        add("idle", TimeIdling).UseRealTime();
        add("trickle", TimeTrickle).UseRealTime();
    }
}

}  // namespace

void RegisterMicrobenchmarks(const ScenarioSettings& settings) {
    const std::vector<uint32_t> counts =
        settings.threads.empty() ? std::vector{settings.defaultThreads} : settings.threads;
    const auto addShape = [&](const Shape& shape) {
        for (const std::string& name : settings.engines) {
            const EngineKind& engine = FindEngine(name);
            if (engine.createMicro == nullptr) continue;
            if (name != kSerialEngine) {
                for (const uint32_t threads : counts) RegisterEngine(engine, threads, shape, settings.calibration);
            } else if (shape.workNs > 0) {
                RegisterEngine(engine, 1, shape, settings.calibration);
                if (shape.kind == ShapeKind::Burst) continue;
                static const EngineKind kFloor{kFloorEngine, "", nullptr, MakeFloorMicro};
                for (const uint32_t threads : counts) RegisterEngine(kFloor, threads, shape, settings.calibration);
            }
        }
    };
    for (const Shape& shape : kShapes) addShape(shape);
    addShape(kLoneJob);
    for (const uint32_t threads : counts) {
        const auto create = [threads, calibration = settings.calibration] {
            return std::make_unique<PlainThreads>(threads, calibration);
        };
        Register(fmt::format("plain-threads/threads:{}", threads), create).UseRealTime();
    }
}

}  // namespace chika::bench
