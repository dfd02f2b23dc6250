#pragma once

#include <chika/profiler/detail/can_record.hpp>

#include "core/fair_turns.hpp"
#include "core/frame.hpp"
#include "core/low_tokens.hpp"
#include "core/owed_shares.hpp"
#include "core/thread_counts.hpp"
#include "core/waiter.hpp"
#include "queues/crowd_avoider.hpp"
#include "queues/offered_parts.hpp"
#include "queues/shuffler.hpp"
#include "queues/steal_pacer.hpp"
#include "queues/work_deque.hpp"
#include "stacks/stack_pool.hpp"
#include "storage/ring_arena.hpp"
#include "storage/slot_pool.hpp"

#include <atomic>
#include <cstdint>

namespace chika::jobs::detail {

struct Pump;
struct Runtime;

constexpr uint32_t kEdgeBlockSize = 1024;
using EdgeArena = RingArena<Edge, kEdgeBlockSize>;
using RangeArena = RingArena<ChunkRange, 16>;

enum class Role : uint8_t { Main, Worker, Outside };

// How an entry came to this thread.
enum class Taking : uint8_t {
    FromQueue,  // by the scheduling loop, which removed it
    Stolen,     // the same, as the first of a batch
    Singly,     // by the loop, but no dependent may be run directly after it
    InPlace,    // by a wait, and it is still in some queue
};

struct Handoff {
    Entry entry = 0;
    Taking taking = Taking::InPlace;
};

// A timed job's last act may be to leave one of these, which runs once its slice in a trace has ended.
class Epilogue {
public:
    virtual void Run() noexcept = 0;

protected:
    ~Epilogue() = default;
};

// What one thread needs in order to use one system. The main thread and each worker have their own; an outside thread
// borrows one for the length of a call. Only that thread touches it, but for the atomics, its queues and `parked`.
struct alignas(kFalseSharingRange) Context {
    Context(Runtime& owner, uint32_t number, Role kind);

    [[nodiscard]] bool IsCapturing() const { return profiler::detail::kCanRecord && capturing.load(kRelaxed); }
    // Every node, chunk and part must then be run as an event of its own.
    [[nodiscard]] bool IsWatched() const { return isAlwaysWatched || IsCapturing(); }
    [[nodiscard]] bool HasFrames() const { return frame != &noJob; }

    // Each stack that serves this context pins it to its thread. Unpin pairs with IsPinned.
    void Pin() { m_pins.store(m_pins.load(kRelaxed) + 1, kRelaxed); }
    void Unpin() {
        CHIKA_ASSERT(m_pins.load(kRelaxed) != 0);
        m_pins.store(m_pins.load(kRelaxed) - 1, kRelease);
    }
    [[nodiscard]] bool IsPinned() const { return m_pins.load(kAcquire) != 0; }

    Runtime& runtime;
    const std::atomic<bool>& capturing;
    const uint32_t index;
    const Role role;
    const bool isAlwaysWatched;
    const bool maySplitCalls;
    bool hasBuriedEntries = false;  // stale ones, under newer ones in the deque
    // The lanes that it serves.
    uint32_t highLanes = 0;
    uint32_t normalLanes = 0;
    HostThread* thread = nullptr;  // null for an outside thread's

    // These are about the stack that the thread is on. The weight sends a Wait outside any job down the same slow path
    // as one in a timed job.
    Frame noJob{nullptr, nullptr, Traits().WithWeight(1), 0};
    Frame* frame = &noJob;
    StackRoom room;

    Sampler sampler;
    ThreadCounts counts;
    FreeSlots::Cache freeSlots;
    EdgeArena::Ring edges;
    RangeArena::Ring ranges;

    OwedShares owed;
    FairTurns turns;
    uint32_t nextVictim = 0;
    LowTokens::Hold lowToken;
    StealPacer pacer;
    Pump* pump = nullptr;
    Epilogue* epilogue = nullptr;

    StackPool::Cache spareStacks;
    Handoff handoff;              // for the next spare stack to run first
    Stack* stackAtEnd = nullptr;  // where its thread goes when the system has stopped
    uint32_t callbacksOutsideLoop = 0;
    uint32_t recountsSeen = 0;
    ParkedList parked;
    Shuffler shuffler;
    Context* nextResident = nullptr;  // belongs to HostThread
    FreeSlots::Cache freeResumptions;
    // Where its rounds of the others' deques of these kinds have got to.
    uint32_t nextWorkerVictim = 0;
    uint32_t nextLowVictim = 0;
    uint32_t lowJobsTaken = 0;
    CrowdAvoider crowds;
    uint32_t wakeUpsToGive = 0;  // see WakeForNewWork

    WorkDeque deque;
    WorkDeque workerDeque;  // for WorkerOnly jobs of Normal priority
    WorkDeque lowDeque;     // oldest first for its owner too
    OfferedParts offers;

    // Hints for other threads.
    alignas(kFalseSharingRange) std::atomic<bool> idle = true;  // also the main thread while outside the scheduler
    HoldBack holdBack;
    std::atomic<uint32_t> profilerThreadId = 0;
    std::atomic<uint32_t> openCalls = 0;  // see OuterCall
    std::atomic<Entry> awaitedOutsideJobs = 0;

private:
    std::atomic<uint32_t> m_pins = 0;
};

}  // namespace chika::jobs::detail
