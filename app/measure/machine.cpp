#include "measure/machine.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <chika/jobs/create_info.hpp>

#include "support/platform/process.hpp"
#include "support/platform/system.hpp"
#include "support/text.hpp"

namespace chika::bench {

Machine ThisMachine() {
    return {ProcessorName(), SystemName(), jobs::AvailableCpuCount()};
}

RunOrigin ThisRun(std::string label) {
    const ProcessResult git =
        RunProcess(ShellArguments("git rev-parse --verify HEAD"), {.timeoutNs = 10e9, .collectsErrors = true});
    return {std::move(label), std::string(git.exitStatus == 0 ? Split(Trim(git.output), '\n').back() : ""),
            fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)))};
}

Build ThisBuild() {
#if (defined(__OPTIMIZE__) || (defined(_MSC_VER) && !defined(_DEBUG))) && !CHIKA_BENCH_SANITIZED
    constexpr bool kOptimized = true;
#else
    constexpr bool kOptimized = false;
#endif
    return {CHIKA_BENCH_VERSION, CHIKA_BENCH_COMPILER, CHIKA_BENCH_BUILD_TYPE, kOptimized};
}

}  // namespace chika::bench
