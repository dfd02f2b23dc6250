#include "measure.hpp"

#include "system/runtime_holder.hpp"
#include "work.hpp"

#include <array>

namespace chika::jobs::simulation {
namespace {

constexpr uint32_t kRounds = 4;
constexpr double kUntilAsleepNanoseconds = 1e6;

std::string NameOfLine(detail::Runtime& runtime, uintptr_t address) {
    std::string name;
    const auto consider = [&](const std::string& candidate, const auto& first, size_t count = 1) {
        const uintptr_t offset = address - reinterpret_cast<uintptr_t>(&first) / 64 * 64;
        if (!name.empty() || offset >= sizeof first * count) return;
        name = candidate + "+" + std::to_string(offset % sizeof first);
    };
    consider("queues", runtime.Queues());
    consider("sleepers", runtime.GetSleepers());
    consider("free-slots", runtime.Slots());
    consider("low-tokens", runtime.GetLowTokens());
    consider("stack-pool", runtime.Fibers());
    consider("runtime", runtime);
    consider("slot", runtime.Slots()[0], runtime.Slots().Size());
    consider("deque-cells", runtime.DequeCells()[0], runtime.DequeCells().size());
    for (const detail::Context& context : runtime.ContextsInUse()) {
        consider("deque-" + std::to_string(context.Index()), context.Deques().Ordinary());
        consider("worker-deque-" + std::to_string(context.Index()), context.Deques().WorkerOnly());
        consider("low-deque-" + std::to_string(context.Index()), context.Deques().Low());
        consider("offers-" + std::to_string(context.Index()), context.Offers());
        consider("context-" + std::to_string(context.Index()), context);
    }
    return name.empty() ? "other" : name;
}

Measurement RunRounds(const Experiment& experiment) {
    const Load& load = experiment.load;
    JobSystem jobs;
    jobs.Initialize({.workerCount = load.threads - 1});
    const std::function<void()> round = experiment.shape->prepare(jobs, load);
    round();
    ResetCounts();
    double nanoseconds = 0;
    for (uint32_t index = 0; index < kRounds; ++index) {
        if (experiment.startsAsleep) Sleep(kUntilAsleepNanoseconds);
        ForgetWhoWokeWhom();
        nanoseconds -= NowInNanoseconds();
        round();
        nanoseconds += NowInNanoseconds();
    }
    std::array<LineCounts, 4> lines;
    const Counts counts = ReadCounts(lines);
    const auto perJob = [&](auto total) { return static_cast<double>(total) / kRounds / load.jobs; };
    Measurement result{.nanosecondsPerJob = perJob(nanoseconds),
                       .efficiency = load.nanoseconds / load.threads / perJob(nanoseconds),
                       .accessesPerJob = perJob(counts.accesses),
                       .transfersPerJob = perJob(counts.transfers),
                       .wakeUpsPerRound = static_cast<double>(counts.wakeUps) / kRounds,
                       .wakeUpDepth = counts.wakeUpDepth,
                       .hottest = {}};
    for (const LineCounts& line : lines) {
        result.hottest.push_back({NameOfLine(*detail::Access::HolderOf(jobs).Running(), line.address),
                                  perJob(line.writeTransfers), perJob(line.transfers), line.writers});
    }
    return result;
}

}  // namespace

Measurement Measure(const Experiment& experiment) {
    Measurement result{};
    auto run = [&] { result = RunRounds(experiment); };
    Simulate({.costs = experiment.costs}, [](void* call) { (*static_cast<decltype(run)*>(call))(); }, &run);
    return result;
}

}  // namespace chika::jobs::simulation
