#include "storage/ancestry.hpp"

#include <mutex>

namespace chika::jobs::detail {
namespace {

// Up to this many ancestors, walking is cheaper than reading and writing the cached answers.
constexpr uint32_t kShortLine = 16;

constinit thread_local uint64_t t_ancestrySteps = 0;

uint64_t Note(const Slot& slot, uint32_t value) {
    return uint64_t{slot.Generation()} << 32 | value;
}

}  // namespace

uint64_t Ancestry::StepsTaken() {
    return t_ancestrySteps;
}

const Slot* Ancestry::Up(const Slot* slot) const {
    ++t_ancestrySteps;
    return m_slots.ParentOf(*slot);
}

bool Ancestry::IsAskedToStop(const Slot& slot) {
    const uint32_t requests = m_stopRequests.load(kAcquire) << 1;
    if (requests == 0) return false;
    bool asked = false;
    uint32_t steps = 0;
    const Slot* known = &slot;
    for (; known != nullptr; known = Up(known), ++steps) {
        const uint64_t note = steps < kShortLine ? 0 : NotesOf(*known).stop.load(kRelaxed);
        const bool isNoted = (note | 1) == Note(*known, requests | 1);
        asked = known->Start().Load().IsAskedToStop() || (isNoted && (note & 1) != 0);
        if (asked || isNoted) break;
    }
    if (steps <= kShortLine) return asked;
    for (const Slot* each = &slot; each != known; each = Up(each)) {
        NotesOf(*each).stop.store(Note(*each, requests | (asked ? 1 : 0)), kRelaxed);
    }
    return asked;
}

// Returns how many ancestors the job has. It also caches the depth of each of them.
uint32_t Ancestry::DepthOf(const Slot& slot) {
    uint32_t depth = 0;
    const Slot* known = &slot;
    for (; known != nullptr; known = Up(known), ++depth) {
        const uint64_t note = NotesOf(*known).depth;
        if (note >> 32 != known->Generation()) continue;
        depth += static_cast<uint32_t>(note);
        break;
    }
    uint32_t level = depth;
    for (const Slot* each = &slot; each != known; each = Up(each)) NotesOf(*each).depth = Note(*each, level--);
    return depth;
}

bool Ancestry::IsSelfOrAncestor(JobHandle other, const Slot& slot) {
    const Slot* wanted = &m_slots[other.index];
    const Slot* each = &slot;
    for (uint32_t steps = 0; each != nullptr && each != wanted && steps < kShortLine; ++steps) each = Up(each);
    if (each != nullptr && each != wanted) {
        const std::lock_guard lock(m_depthMutex);
        uint32_t depth = DepthOf(*each);
        const uint64_t note = NotesOf(*wanted).depth;
        if (note >> 32 != other.generation) return false;
        for (; depth > static_cast<uint32_t>(note); --depth) each = Up(each);
    }
    return each == wanted && each->Generation() == other.generation;
}

}  // namespace chika::jobs::detail
