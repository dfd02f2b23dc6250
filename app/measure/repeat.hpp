// Times one engine in this process. Every repetition is verified, so each function may throw VerificationError.
#pragma once

#include <vector>

#include "engines/engine.hpp"
#include "measure/protocol.hpp"

namespace chika::bench {

struct RepetitionTimes {
    double wallNs = 0;
    double busyNs = 0;  // without the pauses between paced frames
};

// Appends to `frameNs`, if given, the time of each frame. Frames are marked for the profiler if it is capturing.
RepetitionTimes RunRepetition(Workload& workload, Engine& engine, std::vector<double>* frameNs = nullptr);

// Repeats for at least `durationNs`, and at least once. Returns the shortest wall time.
double WarmUp(Workload& workload, Engine& engine, double durationNs);

// Warms up and takes samples.
Response TakeSamples(Workload& workload, Engine& engine, const Effort& effort);

}  // namespace chika::bench
