#pragma once

#include <chika/jobs/create_info.hpp>

#include "core/context.hpp"
#include "core/host_thread.hpp"
#include "core/tuning.hpp"
#include "queues/lanes.hpp"
#include "queues/sleepers.hpp"
#include "storage/ancestry.hpp"
#include "storage/failures.hpp"

#include <cstdint>
#include <span>

namespace chika::jobs::detail {

enum class Phase : uint8_t { Running, Draining, Cancelling, Stopped };

constexpr uint32_t kOutsideContexts = 16;

// What the threads share, from one Initialize to the next Shutdown.
struct Runtime {
    // The worker count and the allocator are real ones by now.
    Runtime(JobSystemCreateInfo createInfo, const Tuning& testSettings, uint32_t firstGeneration);
    // The rest of construction. False if memory was refused.
    [[nodiscard]] bool Allocate();

    [[nodiscard]] Context& Main() const { return contexts[0]; }
    [[nodiscard]] std::span<Context> Workers() const { return {contexts.begin() + 1, workerCount}; }
    // Those whose deques may hold work: the main thread's, the workers', then the outside ones that have been used.
    [[nodiscard]] std::span<Context> ContextsInUse() const {
        return {contexts.begin(), size_t{1} + workerCount + outsideInUse.load(kSeqCst)};
    }
    [[nodiscard]] uint64_t Sum(Count count) const;
    // Changes whenever any work is submitted, begun or ended.
    [[nodiscard]] uint64_t Progress() const;
    [[nodiscard]] uint64_t TicksIn(uint64_t nanoseconds) const { return nanoseconds * ticksPerMicrosecond / 1000; }

    // Read for every job, and hardly ever written.
    Atomic<Phase> phase{Phase::Running};
    Atomic<uint32_t> pumpEpoch{0};
    Atomic<uint32_t> outsideInUse{0};
    Atomic<bool> hasHadLowJobs{false};
    const uint32_t workerCount;
    const uint64_t id;  // unique in the process
    const uint64_t ticksPerMicrosecond;
    const bool oversubscribed;
    const JobSystemCreateInfo settings;
    const Tuning tuning;
    const bool timesEveryJob;
    Buffer<Context> contexts;
    platform::ZeroedArray<WorkDeque::Cell> dequeCells;
    EdgeArena edges;
    RangeArena ranges;

    SlotPool slots;
    Lanes lanes;
    Sleepers sleepers;

    alignas(kFalseSharingRange) LowTokens lowTokens;
    Atomic<uint32_t> recountRequests{0};
    Atomic<uint32_t> failuresBeingReported{0};
    Atomic<bool> reportedFullPool{false};
    Atomic<uint64_t> deadEdges{0};  // at most, since the last sweep
    Atomic<uint64_t> edgesAfterSweep{0};
    Failures failures;
    alignas(kFalseSharingRange) Ancestry ancestry;
    StackPool stacks;

    // These belong to the main thread.
    // Scheduled during a pump. They wait for the next, or a job that reschedules itself would never let it end.
    EntryRing deferredByPump;
    bool isProcessExiting = false;
    uint64_t progressSeen = 0;
    uint64_t progressSeenAt = 0;
    Buffer<platform::Thread> threads;
    Atomic<uint32_t> workersStarting{0};
    Atomic<bool> workerFailed{false};
    Signal workersStarted;
    platform::Thread stallWatch;
    Signal stopsStallWatch;
};

// For a thread that is running one of the runtime's jobs.
inline Context& ResidentIn(const Runtime& runtime) {
    return t_thread.worker.runtimeId == runtime.id ? *t_thread.worker.context : runtime.Main();
}

}  // namespace chika::jobs::detail
