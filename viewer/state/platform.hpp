// What the viewer's state needs from the operating system.
#pragma once

#include <filesystem>

namespace chika::viewer {

// Asks the programs that any of our threads have started to end, and returns at once.
void InterruptChildProcesses();

// The user's folder for what programs remember between runs. It is empty if the environment names none.
std::filesystem::path UserStateFolder();

}  // namespace chika::viewer
