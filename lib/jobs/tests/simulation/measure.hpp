#pragma once

#include "machine.hpp"
#include "shapes.hpp"

#include <string>
#include <vector>

namespace chika::jobs::simulation {

struct Experiment {
    const Shape* shape;
    Load load;
    Costs costs;
    bool startsAsleep;  // before each round; otherwise a round follows the last at once
};

struct HotLine {
    std::string name;
    double writesPerJob;  // that took it from another core
    double transfersPerJob;
    uint32_t writers;
};

// Of a few rounds, after one that is not counted.
struct Measurement {
    double nanosecondsPerJob;
    double efficiency;  // the jobs' own time over that of all the threads
    double accessesPerJob;
    double transfersPerJob;
    double wakeUpsPerRound;
    uint32_t wakeUpDepth;
    std::vector<HotLine> hottest;
};

Measurement Measure(const Experiment& experiment);

}  // namespace chika::jobs::simulation
