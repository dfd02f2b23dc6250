#pragma once

#include <chika/profiler/detail/event_stretch.hpp>

#include <map>

namespace chika::profiler::detail {

// Picks out the events of earlier stretches that a reader needs in order to begin with the next one: those of slices
// that are still open, of jobs that have not ended, and of locks that are held. They are valid events in their order,
// so a reader only has to put them first.
class OpenWork {
public:
    using EventsByThread = std::map<uint32_t, std::vector<Event>>;

    void Advance(const EventStretch& stretch);
    const EventsByThread& Events() const { return m_events; }

private:
    EventsByThread m_events;
};

}  // namespace chika::profiler::detail
