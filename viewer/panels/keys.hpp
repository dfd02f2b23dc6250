#pragma once

#include "state/commands.hpp"

namespace chika::viewer {

// Keys go by name: "F", "[", "Home", "Shift+Enter".
std::optional<Command> CommandOfKey(std::string_view key);
// Returns the first key that gives the command, or "" if none does.
const char* KeyOfCommand(Command command);

void ShowKeyList();

}  // namespace chika::viewer
