#pragma once

#include <chika/jobs/detail/traits.hpp>
#include <chika/jobs/small_job_function.hpp>

#include "storage/end_word.hpp"
#include "storage/entry.hpp"
#include "storage/ref_count.hpp"
#include "storage/start_word.hpp"
#include "storage/waiter_list.hpp"

#include <cstddef>
#include <cstdint>

namespace chika::jobs::detail {

// The memory of one job. Slots live in zeroed pages and are never constructed, so any handle, however old, can be
// checked against its slot. A thread may read some fields before it has claimed the job, by when they may belong to
// the slot's next job. Those fields are atomic.
class alignas(kFalseSharingRange) Slot {
public:
    // Gives the slot its next job, whose callable is already in place. No other thread can start it yet.
    CHIKA_INLINE uint32_t Open(const CallableOps& ops, Label label, uint32_t pumpEpoch, bool isLoop) {
        uint32_t generation = Generation() + 1;
        if (generation == 0) generation = 1;  // 0 would make the handle look refused
        m_ops = &ops;
        m_traits.store(label.traits.Bits(), kRelease);  // pairs with GetTraits
        m_name.store(label.name, kRelaxed);
        m_pumpEpoch.store(pumpEpoch, kRelaxed);
        m_family.Reset(generation);
        m_end.Reset(EndState::Open(generation, label.traits.StartsDetached(), isLoop));
        return generation;
    }

    // Each of these four guards its own rules.
    [[nodiscard]] StartWord& Start() const { return m_start; }
    [[nodiscard]] EndWord& End() const { return m_end; }
    // It has one reference for each child, and one for the job's callable. A loop has one for each range instead.
    [[nodiscard]] RefCount& Family() const { return m_family; }
    [[nodiscard]] WaiterList& Waiters() const { return m_waiters; }

    [[nodiscard]] Traits GetTraits() const { return Traits(m_traits.load(kAcquire)); }
    // For the notes that any thread may change. They are hints, so it does no harm if they reach the slot's next job.
    void AddNote(uint32_t bit) { m_traits.fetch_or(bit, kSeqCst); }
    void RemoveNote(uint32_t bit) { m_traits.fetch_and(~bit, kSeqCst); }
    [[nodiscard]] uint32_t Name() const { return m_name.load(kRelaxed); }
    // For a job that runs one node of a graph after another.
    void Rename(uint32_t name) { m_name.store(name, kRelaxed); }
    [[nodiscard]] uint32_t Generation() const { return m_end.Load().Generation(); }

    // These are for the thread that fills the slot, and then for the one that has claimed the job.
    [[nodiscard]] void* Callable() { return m_callable; }
    [[nodiscard]] const CallableOps& Ops() const { return *m_ops; }
    static Slot& Around(void* callable) {
        return *reinterpret_cast<Slot*>(static_cast<std::byte*>(callable) - offsetof(Slot, m_callable));
    }

    // It means something only if the traits say that there is a parent. The two pair with each other.
    [[nodiscard]] uint32_t ParentIndex() const { return m_parent.load(kAcquire); }
    void SetParentIndex(uint32_t index) { m_parent.store(index, kRelease); }

    // For a loop: the range where a thread that wants to help should look first. The two pair with each other.
    [[nodiscard]] Entry NewestRange() const { return m_range.load(kAcquire); }
    void SetNewestRange(Entry range) { m_range.store(range, kRelease); }

    // When the job became ready, in ticks. It is set only if the job is timed.
    [[nodiscard]] uint64_t ReadyAt() const { return m_readyAt.load(kRelaxed); }
    void SetReadyAt(uint64_t ticks) { m_readyAt.store(ticks, kRelaxed); }

    // How many pumps had begun when the job was scheduled.
    [[nodiscard]] uint32_t PumpEpoch() const { return m_pumpEpoch.load(kRelaxed); }
    void CopyPumpEpoch(const Slot& other) { m_pumpEpoch.store(other.PumpEpoch(), kRelaxed); }

    // A list of claimed jobs that one thread has yet to end.
    void PushOn(Slot*& list) { m_nextToEnd = std::exchange(list, this); }
    static Slot& PopFrom(Slot*& list) { return *std::exchange(list, list->m_nextToEnd); }

private:
    friend struct DebuggerLayout;

    // Running a job with up to 32 bytes of captures touches only this first cache line.
    mutable StartWord m_start;
    mutable EndWord m_end;
    Atomic<uint32_t> m_traits;
    Atomic<uint32_t> m_parent;
    const CallableOps* m_ops;
    alignas(kCallableAlignment) std::byte m_callable[kCallableSize];

    mutable RefCount m_family;
    Atomic<Entry> m_range;
    Atomic<uint64_t> m_readyAt;
    mutable WaiterList m_waiters;
    Atomic<uint32_t> m_name;
    Atomic<uint32_t> m_pumpEpoch;
    Slot* m_nextToEnd;
};

static_assert(sizeof(Slot) == kFalseSharingRange);

}  // namespace chika::jobs::detail
