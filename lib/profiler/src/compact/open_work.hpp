#pragma once

#include <chika/profiler/detail/event_stretch.hpp>

#include <map>

namespace chika::profiler::detail {

// Selects the earlier events that a reader needs in order to start decoding at the next stretch: those of open slices,
// unfinished jobs and held locks. They are ordinary events in their original order, so a reader simply puts them before
// the stretch's own.
class OpenWork {
public:
    using EventsByThread = std::map<uint32_t, std::vector<Event>>;

    void Advance(const EventStretch& stretch);
    const EventsByThread& Events() const { return m_events; }

private:
    EventsByThread m_events;
};

}  // namespace chika::profiler::detail
