// What a history of times shows beyond its noise. docs/ci.md explains the method.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace chika::bench {

// A shorter stretch could be a machine that was disturbed.
inline constexpr size_t kFewestRunsAtALevel = 3;

// Changes are fractions of the earlier time: 0.1 is 10% slower.
struct StepsAndDrift {
    struct Step {
        size_t first;  // the first time at the new level
        double change;
    };

    std::vector<Step> steps;
    std::optional<double> drift;   // from the first time to the last, without the steps
    std::vector<double> fittedNs;  // each time without its noise
    double noise = 0;              // the standard deviation about those, as a fraction
    double leastVisibleStep = 0;   // a smaller step would be lost in that noise, even in the middle of the history
};

// Names no change smaller than `threshold`. `cases` is the number of histories that share the risk of a false alarm.
// Needs one time.
StepsAndDrift FindStepsAndDrift(std::span<const double> timesNs, double threshold, size_t cases);

}  // namespace chika::bench
