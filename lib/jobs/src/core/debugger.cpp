#include "core/debugger.hpp"

#include "core/runtime_holder.hpp"

#include <cstddef>

namespace chika::jobs::detail {

#ifdef __GNUC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Winvalid-offsetof"  // it holds for any class with no virtual base
#endif

#define CHIKA_OFFSET(type, member) {#type "." #member, offsetof(type, member)}

struct DebuggerLayout {
    static constexpr LayoutFact kFacts[] = {
        {"format", 1},  // counts changes to the meaning of any of these, and to the bits of a slot's words
        CHIKA_OFFSET(RuntimeHolder, nextOpen),
        CHIKA_OFFSET(RuntimeHolder, m_counted),
        CHIKA_OFFSET(Runtime, id),
        CHIKA_OFFSET(Runtime, workerCount),
        CHIKA_OFFSET(Runtime, contexts.m_data),
        CHIKA_OFFSET(Runtime, edges.m_table),
        CHIKA_OFFSET(Runtime, slots.forJobs),
        CHIKA_OFFSET(Runtime, slots.forResumptions),
        CHIKA_OFFSET(FreeSlots, m_first),
        CHIKA_OFFSET(FreeSlots, m_used),
        {"Slot", sizeof(Slot)},
        CHIKA_OFFSET(Slot, start),
        CHIKA_OFFSET(Slot, end),
        CHIKA_OFFSET(Slot, traitBits),
        CHIKA_OFFSET(Slot, parent),
        CHIKA_OFFSET(Slot, name),
        {"kEdgeBlockSize", kEdgeBlockSize},
        {"Edge", sizeof(Edge)},
        CHIKA_OFFSET(Edge, dependent),
        CHIKA_OFFSET(Edge, next),
        {"Context", sizeof(Context)},
        CHIKA_OFFSET(Context, thread),
        CHIKA_OFFSET(Context, frame),
        CHIKA_OFFSET(Context, parked.m_newest),
        CHIKA_OFFSET(HostThread, stacks.m_own),
        CHIKA_OFFSET(HostThread, stacks.m_current),
        CHIKA_OFFSET(Stack, fiber),
        CHIKA_OFFSET(Frame, below),
        CHIKA_OFFSET(Frame, slot),
        CHIKA_OFFSET(ParkedStack, frame),
        CHIKA_OFFSET(ParkedStack, waiter),
        CHIKA_OFFSET(ParkedStack, older),
        CHIKA_OFFSET(Waiter, stack),
        CHIKA_OFFSET(Waiter, runtimeId),
        CHIKA_OFFSET(Waiter, awaited),
        CHIKA_OFFSET(Waiter, lock),
        CHIKA_OFFSET(LockInfo, name),
        CHIKA_OFFSET(LockInfo, holder),
        {nullptr, 0},
    };
};

#undef CHIKA_OFFSET

#ifdef __GNUC__
#pragma GCC diagnostic pop
[[gnu::used]]  // or link-time optimisation may drop what only the debugger reads
#endif
constinit DebuggerRoot chika_debugger{DebuggerLayout::kFacts, nullptr};

}  // namespace chika::jobs::detail
