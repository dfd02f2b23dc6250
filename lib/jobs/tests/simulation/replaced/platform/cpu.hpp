// Found before the library's header of this name.
#pragma once

#include <chika/jobs/detail/compiler.hpp>

#include <cstdint>

namespace chika::jobs::platform {

CHIKA_INLINE uintptr_t StackPointer() {
    return reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
}
void Pause();
void PrefetchForWrite(const void* address);
void PrefetchForRead(const void* address);

}  // namespace chika::jobs::platform
