// All that gdb/chikajobs-gdb.py needs, so that it works on a core file and without debugging information.
#include "system/runtime_holder.hpp"

#include <cstddef>

namespace chika::jobs::detail {

// An offset or a size.
struct LayoutFact {
    const char* name;  // null in the last one
    uint64_t value;
};

#ifdef __GNUC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Winvalid-offsetof"  // it holds for any class with no virtual base
#endif

#define CHIKA_OFFSET(type, member) {#type "." #member, offsetof(type, member)}

struct DebuggerLayout {
    static constexpr LayoutFact kFacts[] = {
        {"format", 2},  // counts changes to the meaning of any of these, and to the bits of a slot's words
        CHIKA_OFFSET(RuntimeHolder, m_nextListener),
        CHIKA_OFFSET(RuntimeHolder, m_counted),
        CHIKA_OFFSET(Runtime, m_id),
        CHIKA_OFFSET(Runtime, m_contextCount),
        CHIKA_OFFSET(Runtime, m_contexts.m_data),
        CHIKA_OFFSET(Runtime, m_edges.m_table),
        CHIKA_OFFSET(Runtime, m_slots.m_exact),
        CHIKA_OFFSET(Runtime, m_slots.m_growing),
        CHIKA_OFFSET(FreeSlots, m_first),
        CHIKA_OFFSET(FreeSlots, m_used),
        {"Slot", sizeof(Slot)},
        CHIKA_OFFSET(Slot, m_start),
        CHIKA_OFFSET(Slot, m_end),
        CHIKA_OFFSET(Slot, m_traits),
        CHIKA_OFFSET(Slot, m_parent),
        CHIKA_OFFSET(Slot, m_name),
        {"kEdgeBlockSize", kEdgeBlockSize},
        {"Edge", sizeof(Edge)},
        CHIKA_OFFSET(Edge, m_dependent),
        CHIKA_OFFSET(Edge, m_next),
        {"Context", sizeof(Context)},
        CHIKA_OFFSET(Context, m_thread),
        CHIKA_OFFSET(Context, m_role),
        CHIKA_OFFSET(Context, m_calls.m_top),
        CHIKA_OFFSET(Context, m_parked.m_newest),
        CHIKA_OFFSET(HostThread, m_stacks.m_own),
        CHIKA_OFFSET(HostThread, m_stacks.m_current),
        CHIKA_OFFSET(Stack, m_fiber),
        CHIKA_OFFSET(Activation, m_below),
        CHIKA_OFFSET(Activation, m_job),
        CHIKA_OFFSET(ParkedStack, m_top),
        CHIKA_OFFSET(ParkedStack, m_waiter),
        CHIKA_OFFSET(ParkedStack, m_older),
        CHIKA_OFFSET(Waiter, m_home.stack),
        CHIKA_OFFSET(Waiter, m_runtimeId),
        CHIKA_OFFSET(Waiter, m_job),
        CHIKA_OFFSET(Waiter, m_lock),
        CHIKA_OFFSET(LockInfo, m_name),
        CHIKA_OFFSET(LockInfo, m_holder),
        {nullptr, 0},
    };
};

#undef CHIKA_OFFSET

#ifdef __GNUC__
#pragma GCC diagnostic pop
#endif

struct DebuggerRoot {
    const LayoutFact* layout;
    ForkListener* const* firstHolder;
};

extern "C" const DebuggerRoot chika_debugger;
#ifdef __GNUC__
[[gnu::used]]  // or link-time optimisation may drop what only the debugger reads
#endif
constinit const DebuggerRoot chika_debugger{DebuggerLayout::kFacts, &chika_listeners};

}  // namespace chika::jobs::detail
