#pragma once

#include "storage/slot_pool.hpp"

#include <cstdint>

namespace chika::jobs::detail {

// Answers questions about a running job's ancestors. In a long chain of parents the answers are cached, so that asking
// at every level does not take quadratic time. Each cached answer holds the generation of the job that it is about.
class Ancestry {
public:
    explicit Ancestry(SlotPool& slots) : m_slots(slots), m_notes(slots) {}

    // Call this after a job's start word has been marked as asked to stop. Pairs with IsAskedToStop.
    void NoteStopRequest() { m_stopRequests.fetch_add(1, kRelease); }
    // Whether the job or one of its ancestors has been asked to stop.
    bool IsAskedToStop(const Slot& slot);
    // Whether `other` is the slot's job or one of its ancestors. It is safe to release `other` during the call.
    bool IsSelfOrAncestor(JobHandle other, const Slot& slot);

    // The steps from a child to its parent that the calling thread has taken, for tests of the cost.
    static uint64_t StepsTaken();

private:
    struct Notes {
        Atomic<uint64_t> stop;  // generation:32, the count of requests when it was looked at:31, the answer:1
        uint64_t depth;         // generation:32, the number of ancestors:32
    };

    [[nodiscard]] Notes& NotesOf(const Slot& slot) const { return m_notes[m_slots.IndexOf(slot)]; }
    [[nodiscard]] const Slot* Up(const Slot* slot) const;
    uint32_t DepthOf(const Slot& slot);

    const SlotPool& m_slots;
    SlotPool::Column<Notes> m_notes;
    Mutex m_depthMutex;
    Atomic<uint32_t> m_stopRequests{0};
};

}  // namespace chika::jobs::detail
