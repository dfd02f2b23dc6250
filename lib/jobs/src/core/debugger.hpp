// All that gdb/chikajobs-gdb.py needs, so that it works on a core file and without debugging information.
#pragma once

#include <cstdint>

namespace chika::jobs::detail {

class RuntimeHolder;

// An offset or a size.
struct LayoutFact {
    const char* name;  // null in the last
    uint64_t value;
};

struct DebuggerRoot {
    const LayoutFact* layout;
    RuntimeHolder* openHolders;  // belongs to process_events
};

extern "C" DebuggerRoot chika_debugger;

}  // namespace chika::jobs::detail
