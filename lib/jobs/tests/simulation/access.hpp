// What instrumented code tells the machine. Outside a simulation these do nothing.
#pragma once

#include <cstdint>

namespace chika::jobs::simulation {

enum class Access : uint8_t { Load, Store, Locked };

void PlainAccess(const volatile void* address, Access access);
// Other threads may run meanwhile. The operation takes effect when this returns.
void AtomicAccess(const volatile void* address, Access access);
bool FailsForNoReason();

}  // namespace chika::jobs::simulation
