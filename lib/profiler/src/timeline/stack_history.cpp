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

// A switch names only the stack that it goes to. The first one left is the one that later closes what it left open.
uint64_t IdentifyFirstStack(const std::map<uint64_t, StackTally>& stacks) {
    const std::vector<Opening>& leftOpen = stacks.at(StackHistory::kUnknownStack).open;
    for (const auto& [id, stack] : stacks) {
        if (id == StackHistory::kUnknownStack || leftOpen.empty() || stack.unmatched.empty()) continue;
        if (leftOpen.back().IsClosedBy(stack.unmatched.front())) return id;
    }
    const auto own = stacks.find(0);
    return own == stacks.end() || own->second.unmatched.empty() ? 0 : StackHistory::kUnknownStack;
}

}  // namespace

StackHistory ReconstructHistory(std::span<const Event> events) {
    StackHistory history;
    std::map<uint64_t, StackTally> stacks = TallyStacks(events, StackHistory::kUnknownStack);
    history.firstStack = IdentifyFirstStack(stacks);
    if (stacks.size() == 1) {
        stacks = {{history.firstStack, stacks.begin()->second}};
    } else {
        stacks = TallyStacks(events, history.firstStack);
    }
    for (const auto& [id, stack] : stacks) {
        for (const auto& event : std::views::reverse(stack.unmatched)) {
            history.alreadyOpen[id].push_back(Opening::Of(event.kind, event));
        }
    }
    return history;
}

}  // namespace chika::profiler::detail
