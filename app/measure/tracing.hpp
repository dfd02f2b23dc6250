#pragma once

#include <chika/trace/predict.hpp>
#include <cstdint>
#include <span>
#include <string>

#include "measure/protocol.hpp"

namespace chika::bench {

// Records one extra repetition in this process, after a warm-up, and writes its trace. Timed runs are never recorded.
// Returns the number of events that did not fit in memory. Throws InputError and VerificationError.
uint64_t RecordTrace(const Request& request, const std::string& path);

// Records one more repetition in the same way, and simulates it on each of those numbers of threads. Throws
// VerificationError, and InputError if the repetition is too large to record.
std::vector<SimulatedTime> Simulate(const Request& request, std::span<const uint32_t> threadCounts,
                                    const trace::SchedulerCosts& costs);

}  // namespace chika::bench
