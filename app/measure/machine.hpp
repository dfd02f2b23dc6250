#pragma once

#include "results/results.hpp"

namespace chika::bench {

Machine ThisMachine();
Build ThisBuild();

}  // namespace chika::bench
