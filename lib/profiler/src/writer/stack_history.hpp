#pragma once

#include <chika/profiler/capture.hpp>

#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

namespace chika::profiler::detail {

// The event that closes what `kind` opens, if it opens anything.
std::optional<EventKind> CloserOf(EventKind kind);
bool IsCloser(EventKind kind);

// Something open on a stack, described by the event that will close it.
struct Opening {
    EventKind closer;
    uint32_t name;
    uint64_t job;

    bool IsClosedBy(const Event& event) const {
        return event.kind == closer && (closer == EventKind::ScopeEnd ? event.name == name : event.job == job);
    }
};

// What a thread was in the middle of when its recorded events begin, worked out from the ends that have no beginning.
struct StackHistory {
    static constexpr uint64_t kUnknownStack = UINT64_MAX;

    uint64_t firstStack = kUnknownStack;
    std::unordered_map<uint64_t, std::vector<Opening>> alreadyOpen;  // by stack, outermost first
};

StackHistory ReconstructHistory(std::span<const Event> events);

}  // namespace chika::profiler::detail
