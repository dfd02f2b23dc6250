#pragma once

#include <cstdint>

namespace chika::jobs::platform {

// `word` is an atomic of 32 bits. May return for no reason. A limit of 0 means none.
void SleepWhileEqual(void* word, uint32_t value, uint32_t limitMicroseconds = 0);
// Wakes one sleeper. The word need not exist any more.
void WakeAddress(void* word);

}  // namespace chika::jobs::platform
