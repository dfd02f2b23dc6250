#pragma once

#include <chika/jobs/create_info.hpp>

#include "core/context.hpp"
#include "core/tuning.hpp"
#include "queues/lanes.hpp"
#include "queues/sleepers.hpp"
#include "storage/failures.hpp"

#include <cstdint>
#include <memory>
#include <span>
#include <thread>
#include <vector>

namespace chika::jobs::detail {

enum class Phase : uint8_t { Running, Draining, Cancelling, Stopped };

inline constexpr uint32_t kOutsideContexts = 16;

// What the threads share, from one Initialize to the next Shutdown.
struct Runtime {
    // `createInfo.workerCount` is a real number by now.
    Runtime(JobSystemCreateInfo createInfo, Tuning testSettings, uint32_t firstGeneration);
    ~Runtime();

    [[nodiscard]] Context& Main() const { return *contexts[0]; }
    [[nodiscard]] std::span<const std::unique_ptr<Context>> Workers() const {
        return std::span(contexts).subspan(1, workerCount);
    }
    // Those whose deques may hold work: the main thread's, the workers', then the outside ones that have been used.
    [[nodiscard]] std::span<const std::unique_ptr<Context>> ContextsInUse() const {
        return std::span(contexts).first(1 + workerCount + outsideInUse.load(kSeqCst));
    }
    [[nodiscard]] uint64_t Sum(Count count) const;
    [[nodiscard]] uint64_t TicksIn(uint64_t nanoseconds) const { return nanoseconds * ticksPerMicrosecond / 1000; }

    // Read for every job, and hardly ever written.
    Atomic<Phase> phase{Phase::Running};
    Atomic<uint32_t> pumpEpoch{0};
    Atomic<uint32_t> outsideInUse{0};
    const uint32_t workerCount;
    const uint64_t id;  // unique in the process
    const uint64_t ticksPerMicrosecond;
    const bool oversubscribed;
    const JobSystemCreateInfo settings;
    const Tuning tuning;
    std::vector<std::unique_ptr<Context>> contexts;
    platform::ZeroedArray<WorkDeque::Cell> dequeCells;
    EdgeArena edges;
    RangeArena ranges;

    SlotPool slots;
    Lanes lanes;
    Sleepers sleepers;

    alignas(kFalseSharingRange) Atomic<uint32_t> lowTokensHeld{0};
    Atomic<uint32_t> shutdownNudges{0};
    Atomic<uint32_t> failuresBeingReported{0};
    Atomic<bool> reportedFullPool{false};
    Failures failures;
    StackPool stacks;
    std::vector<std::thread> threads;
};

}  // namespace chika::jobs::detail
