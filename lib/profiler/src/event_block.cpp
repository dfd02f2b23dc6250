#include "event_block.hpp"

#include <chika/profiler/detail/failure.hpp>
#include <chika/profiler/detail/names.hpp>

#include "immortal.hpp"

namespace chika::profiler::detail {

static_assert(kMaximumNames <= 1U << PackedEvent::kNameBits);

Event PackedEvent::Unpack(uint64_t startTicks, double nanosecondsPerTick) const {
    const auto kind = static_cast<EventKind>(ticksAndKind & ((1U << kKindBits) - 1));
    // The ticks lost their top bits in packing, so subtract in the same width.
    const int64_t ticks = static_cast<int64_t>(ticksAndKind - (startTicks << kKindBits)) >> kKindBits;
    Event event{.kind = kind, .job = job, .value = valueAndName};
    if (IsTimed(kind)) event.timeNs = static_cast<int64_t>(static_cast<double>(ticks) * nanosecondsPerTick);
    if (HasName(kind)) {
        event.name = static_cast<uint32_t>(valueAndName & ((1U << kNameBits) - 1));
        event.value = valueAndName >> kNameBits;
    }
    return event;
}

std::shared_ptr<EventBlock> EventBlock::Make(size_t capacity, uint64_t first) noexcept {
    std::unique_ptr<PackedEvent[]> events = capacity == kMostEvents ? Immortal<SpareBlocks>().Take() : nullptr;
    if (!events) events.reset(new (std::nothrow) PackedEvent[capacity]);
    std::shared_ptr<EventBlock> block;
    if (events) FitsInMemory([&] { block = std::make_shared<EventBlock>(std::move(events), capacity, first); });
    return block;
}

EventBlock::EventBlock(std::unique_ptr<PackedEvent[]> events, size_t capacity, uint64_t first)
    : m_events(std::move(events)), m_first(first), m_end(m_events.get() + capacity), m_next(m_events.get()) {}

EventBlock::~EventBlock() {
    if (Capacity() == kMostEvents) Immortal<SpareBlocks>().Give(std::move(m_events));
}

std::unique_ptr<PackedEvent[]> SpareBlocks::Take() {
    const std::lock_guard lock(m_mutex);
    return m_count == 0 ? nullptr : std::move(m_spares[--m_count]);
}

void SpareBlocks::Give(std::unique_ptr<PackedEvent[]> events) {
    const std::lock_guard lock(m_mutex);
    if (m_count < std::size(m_spares)) m_spares[m_count++] = std::move(events);
}

}  // namespace chika::profiler::detail
