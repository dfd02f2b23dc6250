#include "measure/machine.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <sys/utsname.h>

#include <chika/jobs/create_info.hpp>
#include <fstream>

#include "support/platform/process.hpp"
#include "support/text.hpp"

namespace chika::bench {

Machine ThisMachine() {
    utsname system{};
    uname(&system);
    Machine machine{system.machine, fmt::format("{} {} {}", system.sysname, system.release, system.machine),
                    jobs::AvailableCpuCount()};
    std::ifstream processors("/proc/cpuinfo");
    for (std::string line; std::getline(processors, line);) {
        if (!line.starts_with("model name")) continue;
        machine.cpu = Trim(std::string_view(line).substr(line.find(':') + 1));
        break;
    }
    return machine;
}

RunOrigin ThisRun(std::string label) {
    const ProcessResult git =
        RunProcess(ShellArguments("git rev-parse --verify HEAD"), {.timeoutNs = 10e9, .collectsErrors = true});
    return {std::move(label), std::string(git.exitStatus == 0 ? Split(Trim(git.output), '\n').back() : ""),
            fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)))};
}

Build ThisBuild() {
#if defined(__OPTIMIZE__) && !CHIKA_BENCH_SANITIZED
    constexpr bool kOptimized = true;
#else
    constexpr bool kOptimized = false;
#endif
    return {CHIKA_BENCH_VERSION, CHIKA_BENCH_COMPILER, CHIKA_BENCH_BUILD_TYPE, kOptimized};
}

}  // namespace chika::bench
