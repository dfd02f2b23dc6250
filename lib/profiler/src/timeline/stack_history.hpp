#pragma once

#include <chika/profiler/detail/event_stretch.hpp>

#include <algorithm>
#include <functional>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

namespace chika::profiler::detail {

// The event that closes what `kind` opens, if it opens anything.
constexpr std::optional<EventKind> CloserOf(EventKind kind) {
    switch (kind) {
        case EventKind::Start: return EventKind::Complete;
        case EventKind::WaitBegin: return EventKind::WaitEnd;
        case EventKind::SleepBegin: return EventKind::SleepEnd;
        case EventKind::ScopeBegin: return EventKind::ScopeEnd;
        case EventKind::LockWaitBegin: return EventKind::LockWaitEnd;
        case EventKind::AwaitBegin: return EventKind::AwaitEnd;
        default: return std::nullopt;
    }
}

constexpr bool IsCloser(EventKind kind) {
    using enum EventKind;
    return kind == Complete || kind == WaitEnd || kind == SleepEnd || kind == ScopeEnd || kind == LockWaitEnd ||
           kind == AwaitEnd;
}

// Something open on a stack, described by the event that will close it.
struct Opening {
    EventKind closer;
    uint32_t name;
    uint64_t job;
    uint64_t number;  // of the lock, or of the item that is awaited

    // `event` may be either the opening event or the closing one.
    static Opening Of(EventKind closer, const Event& event) {
        if (closer == EventKind::LockWaitEnd) return {closer, event.name, 0, event.value};
        if (closer == EventKind::AwaitEnd) return {closer, event.name, 0, event.job};
        return {closer, event.name, event.job, 0};
    }

    bool IsClosedBy(const Event& event) const {
        if (event.kind != closer) return false;
        if (closer == EventKind::LockWaitEnd) return event.value == number;
        return closer == EventKind::ScopeEnd || closer == EventKind::AwaitEnd ? event.name == name : event.job == job;
    }
};

// Returns how many entries `event` closes from the top of the stack: the one that it matches, and all that are nested
// in that one. Returns 0 if it matches none.
template <class Open, class OpeningOf = std::identity>
size_t CountClosedBy(const Event& event, const std::vector<Open>& open, OpeningOf openingOf = {}) {
    constexpr size_t kMostLeftOpen = 256;
    for (size_t count = 1; count <= std::min(open.size(), kMostLeftOpen); ++count) {
        if (std::invoke(openingOf, open[open.size() - count]).IsClosedBy(event)) return count;
    }
    return 0;
}

// What a thread was in the middle of when its recorded events begin, worked out from the ends that have no beginning.
struct StackHistory {
    uint64_t firstStack = 0;
    std::unordered_map<uint64_t, std::vector<Opening>> alreadyOpen;  // by stack, outermost first
};

StackHistory ReconstructHistory(std::span<const Event> events);

}  // namespace chika::profiler::detail
