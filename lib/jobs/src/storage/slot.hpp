#pragma once

#include <chika/jobs/detail/traits.hpp>
#include <chika/jobs/small_job_function.hpp>

#include "storage/chunk_span.hpp"
#include "storage/end_word.hpp"
#include "storage/entry.hpp"
#include "storage/shares.hpp"
#include "storage/start_word.hpp"
#include "storage/waiter_list.hpp"

#include <cstddef>
#include <cstdint>

namespace chika::jobs::detail {

// One job. Slots live in zeroed pages and are never constructed, so a stale handle can always be checked against one.
// Fields that are read before a claim, and so perhaps from another job, are atomic.
struct alignas(kFalseSharingRange) Slot {
    // Running a job with up to 32 bytes of captures touches only this cache line.
    StartWord start;
    EndWord end;
    Atomic<uint32_t> traitBits;
    Atomic<uint32_t> parent;  // a slot index, if the traits say so
    const CallableOps* ops;
    alignas(kCallableAlignment) std::byte callable[kCallableSize];

    Shares family;             // one for the job's own part, and one for each child and each range of chunks
    Atomic<Entry> range;       // a loop's newest range
    Atomic<uint64_t> readyAt;  // in ticks, if the job is timed
    WaiterList waiters;
    Atomic<uint32_t> name;
    Atomic<uint32_t> pumpEpoch;  // which pump, if any, was under way when the job was scheduled
    Slot* nextToEnd;             // belongs to the thread that is ending the job

    [[nodiscard]] Traits GetTraits() const { return Traits(traitBits.load(kAcquire)); }
    [[nodiscard]] uint32_t Name() const { return name.load(kRelaxed); }
    [[nodiscard]] uint32_t Generation() const { return end.Load().Generation(); }

    static Slot& Around(void* callable) {
        return *reinterpret_cast<Slot*>(static_cast<std::byte*>(callable) - offsetof(Slot, callable));
    }
};

static_assert(sizeof(Slot) == kFalseSharingRange);

// An entry in a job's list of dependents.
struct Edge {
    Atomic<Entry> dependent;  // 0 while it is vacant
    Atomic<uint32_t> next;

    [[nodiscard]] bool IsVacant() const { return dependent.load(kAcquire) == 0; }
    // Pairs with IsVacant.
    void Vacate() { dependent.store(0, kRelease); }
};

// Chunks of a loop. Its owner takes them from the front, and others split halves off the back.
struct alignas(kFalseSharingRange) ChunkRange {
    // Of the whole loop.
    struct Shape {
        uint32_t count;
        uint32_t grain;
        uint32_t shuffleKey;
    };

    Shares pins;  // the owner's, and one for each thread that is looking; together they are a family share
    ChunkSpan span;
    Atomic<Entry> loop;
    Atomic<bool> orphaned;  // it has no owner, and the first taker becomes one
    Shape shape;

    [[nodiscard]] bool IsVacant() const { return pins.IsVacant(); }
};

}  // namespace chika::jobs::detail
