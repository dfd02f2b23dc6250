#pragma once

#include <atomic>
#include <cstdint>

namespace chika::jobs::platform {

// May return for no reason. A limit of 0 means none.
void SleepWhileZero(std::atomic<uint32_t>& word, uint32_t limitMicroseconds = 0);
// The word need not exist any more.
void WakeAddress(void* word);

}  // namespace chika::jobs::platform
