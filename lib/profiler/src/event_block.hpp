#pragma once

#include <chika/profiler/detail/event_stretch.hpp>

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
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
                                   bit(LockWaitBegin) | bit(LockWaitEnd) | bit(LockAcquire) | bit(LockRelease) |
                                   bit(HandOver) | bit(AwaitBegin) | bit(AwaitEnd);
        return (named & bit(kind)) != 0;
    }

    static constexpr PackedEvent Pack(EventKind kind, uint64_t ticks, uint64_t job, uint32_t name, uint64_t value) {
        const uint64_t knownName = name >> kNameBits == 0 ? name : 0;
        return {ticks << kKindBits | static_cast<uint64_t>(kind), job,
                HasName(kind) ? value << kNameBits | knownName : value};
    }

    // An untimed event gets the time 0.
    Event Unpack(uint64_t startTicks, double nanosecondsPerTick) const;
};

// Some of one thread's events. The thread appends without a lock while others read. An event never changes once it is
// there, so a snapshot can share the block.
class EventBlock {
public:
    // The largest size, which is 256 KiB.
    static constexpr size_t kMostEvents = 10'920;

    // `first` is how many events the thread has recorded before. Returns null if memory has run out.
    static std::shared_ptr<EventBlock> Make(size_t capacity, uint64_t first) noexcept;
    EventBlock(std::unique_ptr<PackedEvent[]> events, size_t capacity, uint64_t first);
    ~EventBlock();

    bool TryAppend(const PackedEvent& event) noexcept {
        PackedEvent* slot = m_next.load(std::memory_order_relaxed);
        if (slot == m_end) [[unlikely]]
            return false;
        *slot = event;
        m_next.store(slot + 1, std::memory_order_release);  // pairs with End
        return true;
    }

    // Events are numbered by the thread that recorded them. The block holds those from First up to End.
    uint64_t First() const { return m_first; }
    uint64_t End() const {
        return m_first + static_cast<uint64_t>(m_next.load(std::memory_order_acquire) - m_events.get());
    }
    const PackedEvent& operator[](uint64_t number) const { return m_events[static_cast<size_t>(number - m_first)]; }
    size_t Capacity() const { return static_cast<size_t>(m_end - m_events.get()); }
    size_t Bytes() const { return sizeof(EventBlock) + Capacity() * sizeof(PackedEvent); }

private:
    std::unique_ptr<PackedEvent[]> m_events;
    const uint64_t m_first;
    // The padding keeps other threads' data off the cache line that is written for each event.
    [[maybe_unused]] char m_paddingBefore[64];
    PackedEvent* const m_end;
    std::atomic<PackedEvent*> m_next;
    [[maybe_unused]] char m_paddingAfter[64];
};

// The memory of some blocks of the largest size that have been given up. Using it again takes no page faults.
class SpareBlocks {
public:
    std::unique_ptr<PackedEvent[]> Take();
    void Give(std::unique_ptr<PackedEvent[]> events);
    std::mutex& Mutex() { return m_mutex; }

private:
    std::mutex m_mutex;
    size_t m_count = 0;
    std::unique_ptr<PackedEvent[]> m_spares[16];
};

}  // namespace chika::profiler::detail
