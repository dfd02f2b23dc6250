#include <cstdlib>

#include "state/platform.hpp"
#include "support/files.hpp"
#include "support/platform/process.hpp"

namespace chika::viewer {

void InterruptChildProcesses() {
    bench::StopChildProcesses();
}

std::filesystem::path UserStateFolder() {
    const char* folder = std::getenv("LOCALAPPDATA");
    return bench::PathOf(folder == nullptr ? "" : folder);
}

}  // namespace chika::viewer
