#pragma once

#include <string>

#include "sides/sides.hpp"

namespace chika::bench {

// Runs two shell commands alternately, and adds a finding for each case that they write to the file $CHIKA_OUT. If they
// write nothing, it compares the times of the commands themselves. Throws InputError if they have no case in common or
// leave processes running. May also throw Interrupted.
void CheckCommands(const BothSides<std::string>& commands, const CheckSettings& settings, Comparison& comparison);

}  // namespace chika::bench
