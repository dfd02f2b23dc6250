#pragma once

namespace chika::jobs::simulation {

// In nanoseconds: medians of seven runs of `scripts/simulate costs`, on the machine that docs/scaling.md names.
struct Costs {
    // A load or a store that hits, with the instructions around it. Set so that `fork-join` on one thread is right.
    double access = 0.17;
    double lockedAccess = 6.2;  // a read-modify-write that hits
    double transfer = 28;       // a cache line, from one core to another
    double pause = 31;
    double clockRead = 11.5;
    double yield = 590;         // also any other system call that switches no thread
    double wakeCall = 11'200;   // to the thread that wakes another
    double wakeDelay = 53'800;  // from the start of that call until the other runs
};

}  // namespace chika::jobs::simulation
