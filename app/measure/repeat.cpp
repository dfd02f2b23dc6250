#include "measure/repeat.hpp"

#include <algorithm>
#include <chika/profiler.hpp>
#include <cmath>

#include "support/platform/clocks.hpp"
#include "support/platform/system.hpp"
#include "work/queue_waits.hpp"

namespace chika::bench {
namespace {

// Reading the CPU clocks disturbs the threads for some microseconds, so shorter repetitions are sampled in batches.
constexpr double kShortestSampleNs = 500e3;

Statistics Difference(Statistics after, const Statistics& before) {
    for (size_t i = 0; i < after.size(); ++i) after[i].second -= before[i].second;
    return after;
}

bool HasEnough(const Effort& effort, size_t samples, double elapsedNs) {
    constexpr size_t kFewestSamples = 3;
    constexpr double kPatience = 5;  // a case may take this many times `measureNs` to reach kFewestSamples
    if (effort.repetitions > 0) return samples >= effort.repetitions;
    if (samples == 0 || samples >= kMaxRepetitions) return samples > 0;
    return elapsedNs >= effort.measureNs * (samples >= kFewestSamples ? 1 : kPatience);
}

class Sampler {
public:
    Sampler(Workload& workload, Engine& engine, double repetitionNs)
        : m_workload(workload),
          m_engine(engine),
          m_batch(static_cast<uint32_t>(std::ceil(kShortestSampleNs / std::max(repetitionNs, 50.0)))) {}

    void AddSamples(const Effort& effort, Response& response) {
        const CpuClock::Reading start = m_cpuClock.Read();
        while (!HasEnough(effort, response.wallNs.size(), NowNs() - start.wallNs)) AddSample(response);
        if (CpuClock::TickNs() == 0) return;
        // This CPU clock is too coarse for a single sample, so each sample gets the average CPU usage of the whole
        // series.
        const double rate = CpuRate(start, m_cpuClock.Read());
        std::ranges::transform(response.wallNs, response.cpuNs.begin(),
                               [&](double wallNs) { return Rounded(wallNs * rate); });
    }

private:
    static double Rounded(double nanoseconds) { return std::round(nanoseconds * 10) / 10; }
    static double CpuRate(CpuClock::Reading start, CpuClock::Reading end) {
        return (end.cpuNs - start.cpuNs) / (end.wallNs - start.wallNs);
    }

    void AddSample(Response& response) {
        const Plan& plan = m_workload.GetPlan();
        constexpr size_t kMostFrameTimes = 2'000'000;
        auto* frameNs = plan.reportsFrames && response.frameNs.size() < kMostFrameTimes ? &response.frameNs : nullptr;
        RepetitionTimes total;
        const auto repeat = [&] {
            const RepetitionTimes times = RunRepetition(m_workload, m_engine, frameNs);
            total.wallNs += times.wallNs;
            total.busyNs += times.busyNs;
        };

        const Statistics before = m_engine.ReadStatistics();
        if (m_batch > 1) {
            RunRepetition(m_workload, m_engine);
            response.statistics = Difference(m_engine.ReadStatistics(), before);
        }
        const CpuClock::Reading start = m_cpuClock.Read();
        // Run one untimed repetition first, to wake any workers that fell asleep while the clocks were read.
        if (m_batch > 1) RunRepetition(m_workload, m_engine);
        for (uint32_t i = 0; i < m_batch; ++i) repeat();
        const CpuClock::Reading end = m_cpuClock.Read();
        if (m_batch == 1) response.statistics = Difference(m_engine.ReadStatistics(), before);

        // The CPU time includes the untimed gaps, so it is scaled down to the share of the wall time that was timed.
        const double wallNs = total.wallNs / m_batch;
        response.wallNs.push_back(Rounded(wallNs));
        response.cpuNs.push_back(Rounded(wallNs * CpuRate(start, end)));
        if (plan.framePeriodNs > 0) response.busyNs.push_back(Rounded(total.busyNs / m_batch));
    }

    Workload& m_workload;
    Engine& m_engine;
    uint32_t m_batch;
    CpuClock m_cpuClock;
};

std::optional<Percentiles> MeasureQueueWaits(Workload& workload, Engine& engine) {
    constexpr double kDurationNs = 10e6;
    const auto waits = std::make_shared<QueueWaits>(workload.GetPlan());
    if (!waits->FollowsAnyFrame()) return std::nullopt;
    std::vector<double> waitsNs;
    for (const double end = NowNs() + kDurationNs; waitsNs.empty() || NowNs() < end;) {
        // An unobserved repetition wakes any workers that have fallen asleep. A paced run skips it, because its workers
        // sleep between frames anyway.
        if (workload.GetPlan().framePeriodNs == 0) RunRepetition(workload, engine);
        workload.SetObserver(waits);
        RunRepetition(workload, engine);
        workload.SetObserver(nullptr);
        waits->MoveTo(waitsNs);
        if (waitsNs.empty()) return std::nullopt;  // the serial engine has no tasks
    }
    return Percentiles::Of(waitsNs);
}

}  // namespace

RepetitionTimes RunRepetition(Workload& workload, Engine& engine, std::vector<double>* frameNs) {
    const Plan& plan = workload.GetPlan();
    const bool paced = plan.framePeriodNs > 0;
    const bool marked = plan.reportsFrames && profiler::IsCapturing();
    workload.BeginRepetition();

    RepetitionTimes times;
    const double beginning = paced ? NowNs() : 0;
    double nextStart = beginning;
    for (uint32_t frame = 0; frame < plan.frames; ++frame) {
        if (marked) profiler::FrameMark();
        workload.BeginFrame(frame);
        const double start = NowNs();
        engine.RunFrame(frame);
        const double end = NowNs();
        workload.EndFrame(frame);
        if (marked) profiler::FrameEndMark();
        times.busyNs += end - start;
        workload.VerifyFrame(frame);
        if (frameNs != nullptr) frameNs->push_back(end - start);
        if (paced) {
            // A late frame delays the following ones, which do not hurry to catch up.
            nextStart = std::max(nextStart + plan.framePeriodNs, end);
            SleepFor(nextStart - NowNs());
        }
    }
    if (marked) profiler::FrameMark();  // ends the last pause
    if (plan.HasStepsThatOutliveFrames()) {
        const double start = NowNs();
        engine.FinishBackground();
        times.busyNs += NowNs() - start;
    }
    times.wallNs = paced ? NowNs() - beginning : times.busyNs;
    workload.VerifyRepetition();
    return times;
}

double WarmUp(Workload& workload, Engine& engine, double durationNs) {
    const double end = NowNs() + durationNs;
    double shortestNs = RunRepetition(workload, engine).wallNs;
    SpreadThreads();
    while (NowNs() < end) shortestNs = std::min(shortestNs, RunRepetition(workload, engine).wallNs);
    return shortestNs;
}

Response TakeSamples(Workload& workload, Engine& engine, const Effort& effort) {
    Response response;
    engine.Host([&] {
        Sampler sampler(workload, engine, WarmUp(workload, engine, effort.warmUpNs));
        sampler.AddSamples(effort, response);
        response.work = workload.Done();
        response.amounts = workload.Amounts();
        response.emulated = engine.Emulated();
        if (effort.queueWaits) response.queueWaitNs = MeasureQueueWaits(workload, engine);
    });
    return response;
}

}  // namespace chika::bench
