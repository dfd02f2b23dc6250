#include <cstdlib>

#include "state/platform.hpp"
#include "support/files.hpp"

namespace chika::viewer {

std::filesystem::path UserStateFolder() {
    const char* folder = std::getenv("LOCALAPPDATA");
    return bench::PathOf(folder == nullptr ? "" : folder);
}

}  // namespace chika::viewer
