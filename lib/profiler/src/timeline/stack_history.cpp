#include "timeline/stack_history.hpp"

#include <algorithm>
#include <map>
#include <ranges>

namespace chika::profiler::detail {
namespace {

struct StackTally {
    std::vector<Opening> open;
    std::vector<Event> unmatched;  // innermost first
};

std::map<uint64_t, StackTally> TallyStacks(std::span<const Event> events, uint64_t firstStack) {
    std::map<uint64_t, StackTally> stacks;
    StackTally* stack = &stacks[firstStack];
    for (const Event& event : events) {
        if (event.kind == EventKind::SwitchStack) {
            stack = &stacks[event.value];
        } else if (const auto closer = CloserOf(event.kind)) {
            stack->open.push_back(Opening::Of(*closer, event));
        } else if (IsCloser(event.kind) && stack->open.empty()) {
            stack->unmatched.push_back(event);
        } else if (IsCloser(event.kind)) {
            stack->open.resize(stack->open.size() - CountClosedBy(event, stack->open));
        }
    }
    return stacks;
}

}  // namespace

StackHistory ReconstructHistory(std::span<const Event> events) {
    StackHistory history;
    const auto firstSwitch = std::ranges::find(events, EventKind::SwitchStack, &Event::kind);
    if (firstSwitch != events.end()) history.firstStack = firstSwitch->job;
    for (const auto& [id, stack] : TallyStacks(events, history.firstStack)) {
        for (const auto& event : std::views::reverse(stack.unmatched)) {
            history.alreadyOpen[id].push_back(Opening::Of(event.kind, event));
        }
    }
    return history;
}

}  // namespace chika::profiler::detail
