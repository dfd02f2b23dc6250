// What the viewer's state needs from the operating system.
#pragma once

#include <filesystem>

namespace chika::viewer {

// The user's folder for what programs remember between runs. It is empty if the environment names none.
std::filesystem::path UserStateFolder();

}  // namespace chika::viewer
