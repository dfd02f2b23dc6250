#include <csignal>
#include <cstdlib>
#include <fstream>

#include "state/platform.hpp"

namespace chika::viewer {

// bench::StopChildProcesses would not do, because it sees only the children of the main thread. SIGTERM also lets
// chikajobs-bench stop its own children and remove its temporary files.
void InterruptChildProcesses() {
    std::error_code error;
    for (std::filesystem::directory_iterator thread("/proc/self/task", error), end; !error && thread != end;
         thread.increment(error)) {
        std::ifstream children(thread->path() / "children");
        for (pid_t child = 0; children >> child;) kill(child, SIGTERM);
    }
}

std::filesystem::path UserStateFolder() {
    if (const char* folder = std::getenv("XDG_STATE_HOME"); folder != nullptr && *folder == '/') return folder;
    const char* home = std::getenv("HOME");
    return home == nullptr || *home == 0 ? std::filesystem::path() : std::filesystem::path(home) / ".local/state";
}

}  // namespace chika::viewer
