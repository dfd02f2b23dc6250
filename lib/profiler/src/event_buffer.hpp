#pragma once

#include <chika/profiler/capture.hpp>

#include <atomic>
#include <cstdint>
#include <memory>
#include <vector>

namespace chika::profiler::detail {

// Only events whose value is small carry a name, so the two share a word.
struct PackedEvent {
    uint64_t ticksAndKind;
    uint64_t job;
    uint64_t valueAndName;

    static constexpr int kKindBits = 8;
    static constexpr int kNameBits = 20;

    static constexpr bool HasName(EventKind kind) {
        using enum EventKind;
        constexpr auto bit = [](EventKind k) { return uint64_t{1} << static_cast<unsigned>(k); };
        constexpr uint64_t named = bit(Submit) | bit(SubmitReady) | bit(Start) | bit(Fail) | bit(Cancel) | bit(Signal) |
                                   bit(ScopeBegin) | bit(ScopeEnd) | bit(Plot) | bit(Read) | bit(Write) |
                                   bit(LockWaitBegin) | bit(LockWaitEnd) | bit(LockAcquire) | bit(LockRelease);
        return (named & bit(kind)) != 0;
    }

    static constexpr PackedEvent Pack(EventKind kind, uint64_t ticks, uint64_t job, uint32_t name, uint64_t value) {
        const uint64_t knownName = name >> kNameBits == 0 ? name : 0;
        return {ticks << kKindBits | static_cast<uint64_t>(kind), job,
                HasName(kind) ? value << kNameBits | knownName : value};
    }

    Event Unpack(uint64_t startTicks, double nanosecondsPerTick) const;
};

struct BufferContents {
    std::vector<PackedEvent> events;
    uint64_t first = 0;     // how many were recorded before the first of these
    uint64_t recorded = 0;  // in all, dropped ones too
};

// One thread appends, without a lock or a read-modify-write, while any other copies.
//
// Every store is a release and every load in Copy an acquire. So a copier that reads any word of event n also sees a
// count of at least n afterwards, and can tell which of the events that it copied were overwritten meanwhile.
class alignas(64) EventBuffer {
public:
    // Null if it does not fit in memory.
    static std::shared_ptr<EventBuffer> Make(const CaptureOptions& options) noexcept;
    explicit EventBuffer(const CaptureOptions& options) noexcept;

    bool Fits(const CaptureOptions& options) const {
        return options.eventsPerThread == m_capacity && options.ring == m_ring;
    }
    // Takes the page faults now. Only before the buffer is first used.
    void Touch();
    // By the appending thread, while nobody copies.
    void Clear();

    void Append(const PackedEvent& event) noexcept {
        const uint64_t count = m_count.load(std::memory_order_relaxed);
        PackedEvent* slot = m_next;
        if (slot == m_end) [[unlikely]]
            slot = m_ring ? m_slots.get() : nullptr;
        if (slot != nullptr) [[likely]] {
            m_next = slot + 1;
            std::atomic_ref(slot->ticksAndKind).store(event.ticksAndKind, std::memory_order_release);
            std::atomic_ref(slot->job).store(event.job, std::memory_order_release);
            std::atomic_ref(slot->valueAndName).store(event.valueAndName, std::memory_order_release);
        }
        m_count.store(count + 1, std::memory_order_release);
    }

    uint64_t Recorded() const { return m_count.load(std::memory_order_acquire); }
    // What it still holds, but for the first `skipped` that were recorded.
    BufferContents Copy(uint64_t skipped = 0) const;

private:
    const size_t m_capacity;
    const bool m_ring;
    const size_t m_slotCount;  // a ring has one more, for the event that is being written
    const std::unique_ptr<PackedEvent[]> m_slots;
    PackedEvent* const m_end;
    PackedEvent* m_next;
    std::atomic<uint64_t> m_count{0};  // dropped events too
};

}  // namespace chika::profiler::detail
