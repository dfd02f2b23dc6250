#pragma once

#include <cstdint>
#include <string>

#include "measure/protocol.hpp"

namespace chika::bench {

// Records one more repetition in this process, after a warm-up, and writes its trace. Timed runs record nothing.
// Returns the events that did not fit in memory. Throws InputError and VerificationError.
uint64_t RecordTrace(const Request& request, const std::string& path);

}  // namespace chika::bench
