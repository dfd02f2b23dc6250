#include "event_buffer.hpp"

#include <chika/profiler/detail/failure.hpp>
#include <chika/profiler/detail/names.hpp>

#include <algorithm>
#include <cmath>
#include <cstring>

namespace chika::profiler::detail {

static_assert(kMaximumNames <= 1U << PackedEvent::kNameBits);

Event PackedEvent::Unpack(uint64_t startTicks, double nanosecondsPerTick) const {
    const auto kind = static_cast<EventKind>(ticksAndKind & ((1U << kKindBits) - 1));
    // The ticks lost their top bits in packing, so subtract in the same width.
    const int64_t ticks = static_cast<int64_t>(ticksAndKind - (startTicks << kKindBits)) >> kKindBits;
    Event event{.kind = kind, .job = job, .value = valueAndName};
    if (IsTimed(kind)) event.timeNs = std::llround(static_cast<double>(ticks) * nanosecondsPerTick);
    if (HasName(kind)) {
        event.name = static_cast<uint32_t>(valueAndName & ((1U << kNameBits) - 1));
        event.value = valueAndName >> kNameBits;
    }
    return event;
}

std::shared_ptr<EventBuffer> EventBuffer::Make(const CaptureOptions& options) noexcept {
    std::shared_ptr<EventBuffer> buffer;
    if (options.eventsPerThread >= PTRDIFF_MAX / sizeof(PackedEvent) - 1) return nullptr;
    const bool made = FitsInMemory([&] { buffer = std::make_shared<EventBuffer>(options); });
    return made && buffer->m_slots ? buffer : nullptr;
}

EventBuffer::EventBuffer(const CaptureOptions& options) noexcept
    : m_capacity(options.eventsPerThread),
      m_ring(options.ring),
      m_slotCount(m_capacity + (m_ring ? 1 : 0)),
      m_slots(new(std::nothrow) PackedEvent[m_slotCount]),
      m_end(m_slots ? m_slots.get() + m_slotCount : nullptr),
      m_next(m_slots.get()) {}

void EventBuffer::Touch() {
    std::memset(m_slots.get(), 0xff, m_slotCount * sizeof(PackedEvent));
}

void EventBuffer::Clear() {
    m_next = m_slots.get();
    m_count.store(0, std::memory_order_relaxed);
}

BufferContents EventBuffer::Copy(uint64_t skipped) const {
    const auto endOfHeld = [&](uint64_t count) { return m_ring ? count : std::min<uint64_t>(count, m_capacity); };
    const auto firstHeld = [&](uint64_t count) {
        const uint64_t end = endOfHeld(count);
        return std::max(end - std::min<uint64_t>(end, m_capacity), std::min(skipped, end));
    };
    const auto held = [&](uint64_t count) { return static_cast<size_t>(endOfHeld(count) - firstHeld(count)); };
    // Allocate before the count is read for good: the longer the copy takes, the more of a ring is overwritten.
    BufferContents contents;
    contents.events.resize(held(Recorded()));
    contents.recorded = Recorded();
    contents.events.resize(held(contents.recorded));
    contents.first = firstHeld(contents.recorded);

    auto index = static_cast<size_t>(contents.first % m_slotCount);
    for (PackedEvent& event : contents.events) {
        PackedEvent& slot = m_slots[index];
        event = {std::atomic_ref(slot.ticksAndKind).load(std::memory_order_acquire),
                 std::atomic_ref(slot.job).load(std::memory_order_acquire),
                 std::atomic_ref(slot.valueAndName).load(std::memory_order_acquire)};
        if (++index == m_slotCount) index = 0;
    }
    if (m_ring) {
        const uint64_t overwritten = std::min<uint64_t>(firstHeld(Recorded()) - contents.first, contents.events.size());
        contents.events.erase(contents.events.begin(), contents.events.begin() + static_cast<ptrdiff_t>(overwritten));
        contents.first += overwritten;
    }
    return contents;
}

}  // namespace chika::profiler::detail
