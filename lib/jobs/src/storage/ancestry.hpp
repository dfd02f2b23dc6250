#pragma once

#include "storage/slot_pool.hpp"

#include <cstdint>

namespace chika::jobs::detail {

// Questions about a running job's parents. In a long line of them the answers are noted, so that asking at every level
// does not cost the square of its length. Each note holds the generation that it is about.
class Ancestry {
public:
    explicit Ancestry(SlotPool& slots) : m_slots(slots), m_notes(slots) {}

    // After a job's start word has been marked. Pairs with IsAskedToStop.
    void NoteStopRequest() { m_stopRequests.fetch_add(1, kRelease); }
    // Whether the job or an ancestor is.
    bool IsAskedToStop(const Slot& slot);
    // `other` may be released meanwhile.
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
