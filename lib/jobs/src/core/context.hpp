#pragma once

#include "core/thread_counts.hpp"
#include "core/waiter.hpp"
#include "queues/steal_pacer.hpp"
#include "queues/work_deque.hpp"
#include "stacks/stack_pool.hpp"
#include "storage/ring_arena.hpp"
#include "storage/slot_pool.hpp"

#include <atomic>
#include <cstdint>
#include <vector>

namespace chika::jobs::detail {

struct Isolation;
struct Pump;
struct Runtime;

inline constexpr uint32_t kEdgeBlockSize = 1024;
using EdgeArena = RingArena<Edge, kEdgeBlockSize>;
using RangeArena = RingArena<ChunkRange, 16>;

enum class Role : uint8_t { Main, Worker, Outside };

// A running job, on the stack that runs it.
struct Frame {
    Frame* below;
    Slot* slot;  // null outside any job
    Traits traits;
    uint32_t depth;
    uint64_t waitedTicks = 0;
};

// A timed job's last act may be to leave one of these, which runs once its slice in a trace has ended.
class Epilogue {
public:
    virtual void Run() noexcept = 0;

protected:
    ~Epilogue() = default;
};

// What one thread needs in order to use the scheduler. The main thread and each worker have their own; an outside
// thread borrows one for the length of a call. Only that thread touches it, but for the atomics and the deque.
struct alignas(kFalseSharingRange) Context {
    Context(Runtime& owner, uint32_t number, Role kind);

    [[nodiscard]] bool IsCapturing() const { return capturing.load(kRelaxed); }

    Runtime& runtime;
    const std::atomic<bool>& capturing;
    const uint32_t index;
    const Role role;
    // The shared lanes that it serves.
    uint32_t highLanes = 0;
    uint32_t normalLanes = 0;

    // The weight sends a Wait outside any job down the same slow path as one in a timed job.
    Frame noJob{nullptr, nullptr, Traits().WithWeight(1), 0};
    Frame* frame = &noJob;
    StackRoom room;
    bool hasBuriedEntries = false;  // stale ones, under newer ones in the deque

    Sampler sampler;
    ThreadCounts counts;
    SlotPool::Cache freeSlots;
    EdgeArena::Ring edges;
    RangeArena::Ring ranges;

    // Children that have ended here and are not yet counted off their parent: see "Children" in PROTOCOL.md.
    Slot* owedParent = nullptr;
    uint32_t owedShares = 0;

    uint32_t jobsUntilFairTurn = 0;
    uint32_t fairTurns = 0;
    uint32_t resumes = 0;
    uint32_t nextVictim = 0;
    uint32_t nextUnattended = 0;
    StealPacer pacer;
    uint64_t heldBackSince = 0;
    uint64_t completedWhenHeldBack = 0;
    bool holdsLowToken = false;

    Stack home;
    Stack* stack = &home;
    std::vector<Stack*> spares;
    Epilogue* epilogue = nullptr;
    Entry handoff = 0;  // for the next spare stack to run first
    ParkedList parked;
    Pump* pump = nullptr;
    Isolation* isolation = nullptr;
    uint64_t isolationsBegun = 0;
    uint32_t callbacksOnHome = 0;
    uint32_t shutdownNudgesSeen = 0;

    WorkDeque deque;
    alignas(kFalseSharingRange) WokenList woken;
    Signal isolatedWake;

    // Hints for other threads.
    alignas(kFalseSharingRange) std::atomic<bool> idle = true;  // also the main thread while outside the scheduler
    std::atomic<uint32_t> urgentParked = 0;
    std::atomic<uint32_t> profilerThreadId = 0;
};

}  // namespace chika::jobs::detail
