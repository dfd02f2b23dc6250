// Ways to run a number of equal jobs, for the simulated machine and for the real one.
#pragma once

#include <chika/jobs.hpp>

#include <cstdint>
#include <functional>
#include <span>

namespace chika::jobs::simulation {

struct Load {
    uint32_t threads;
    uint32_t jobs;
    double nanoseconds;  // each
};

struct Shape {
    const char* name;
    // Gives one round, to be called on the main thread.
    std::function<void()> (*prepare)(JobSystem& jobs, const Load& load);
};

std::span<const Shape> Shapes();

}  // namespace chika::jobs::simulation
