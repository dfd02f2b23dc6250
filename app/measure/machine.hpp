#pragma once

#include "results/results.hpp"

namespace chika::bench {

Machine ThisMachine();
Build ThisBuild();
// The time, and the commit that the working folder has checked out, if it has one.
RunOrigin ThisRun(std::string label);

}  // namespace chika::bench
