#pragma once

#include <string>

#include "duel/duel.hpp"

namespace chika::bench {

// Runs two shell commands in turns, and adds a finding for each case that they write to the file named in CHIKA_OUT,
// or one for their own time if they write nothing. Throws InputError if they share no case, and Interrupted.
void RunDuel(const BothSides<std::string>& commands, const DuelSettings& settings, Comparison& comparison);

}  // namespace chika::bench
