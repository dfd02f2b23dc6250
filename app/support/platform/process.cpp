#include "support/platform/process.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "support/duration.hpp"
#include "support/files.hpp"
#include "support/platform/interrupt.hpp"
#include "support/text.hpp"

namespace chika::bench {

bool ProcessOptions::MustStop() const {
    return (WasInterrupted() && !runsAfterInterrupt) || (isCancelled && isCancelled());
}

std::string ProcessResult::WhyItFailed() const {
    constexpr size_t kMostShown = 300;
    std::string_view said = Trim(output);
    said.remove_prefix(said.size() - std::min(said.size(), kMostShown));
    if (said.empty()) return ending;
    return fmt::format("{}, and its last words were: {}", ending, fmt::join(Split(said, '\n'), " / "));
}

std::string EndingOfKilled(size_t outputBytes, const ProcessOptions& options) {
    if (outputBytes > kMaxFileBytes) return "wrote without end, and was killed";
    return fmt::format("hung, and was killed after {}", FormatDuration(options.timeoutNs));
}

// Wrappers such as xvfb-run tell their server to end, and do not wait until it has.
double PatienceForLeftoversNs(double ageNs) {
    return std::min(ageNs / 4, 1e9);
}

}  // namespace chika::bench
