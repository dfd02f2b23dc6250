// Detects step changes and gradual drift in a history of times. docs/ci.md explains the method.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace chika::bench {

// A new level must last for this many runs, because a shorter change could be a passing disturbance of the machine.
inline constexpr size_t kFewestRunsAtALevel = 3;

// Changes are fractions of the earlier time: 0.1 is 10% slower.
struct StepsAndDrift {
    struct Step {
        size_t first;  // the index of the first run at the new level
        double change;
    };

    std::vector<Step> steps;
    std::optional<double> drift;   // from the first time to the last, without the steps
    std::vector<double> fittedNs;  // the fitted model's time for each run
    double noise = 0;              // the standard deviation around the fitted times, as a fraction
    double leastVisibleStep = 0;   // a smaller step would be lost in that noise, even in the middle of the history
};

// Reports no change smaller than `threshold`. `cases` is the number of histories that share the risk of a false alarm.
// Needs at least one time.
StepsAndDrift FindStepsAndDrift(std::span<const double> timesNs, double threshold, size_t cases);

}  // namespace chika::bench
