// All that a shape needs of its machine, be that simulated or real.
#pragma once

namespace chika::jobs::simulation {

// Computes for this long, and touches no memory.
void Work(double nanoseconds);
double NowInNanoseconds();

}  // namespace chika::jobs::simulation
