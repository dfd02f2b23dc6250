#include <cstdlib>

#include "state/platform.hpp"

namespace chika::viewer {

std::filesystem::path UserStateFolder() {
    if (const char* folder = std::getenv("XDG_STATE_HOME"); folder != nullptr && *folder == '/') return folder;
    const char* home = std::getenv("HOME");
    return home == nullptr || *home == 0 ? std::filesystem::path() : std::filesystem::path(home) / ".local/state";
}

}  // namespace chika::viewer
