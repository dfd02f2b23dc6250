#pragma once

#include <string>

#include "sides/sides.hpp"

namespace chika::bench {

// Runs two shell commands in turns, and adds a finding for each case that they write to the file named in CHIKA_OUT,
// or one for their own time if they write nothing. Throws InputError if they share no case or leave processes running,
// and Interrupted.
void CheckCommands(const BothSides<std::string>& commands, const CheckSettings& settings, Comparison& comparison);

}  // namespace chika::bench
