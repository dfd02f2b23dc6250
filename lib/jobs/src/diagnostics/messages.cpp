#include "diagnostics/messages.hpp"

#include <chika/profiler/detail/names.hpp>

#include "platform/assert.hpp"

#include <cstdlib>

namespace chika::jobs::detail {
namespace {

using profiler::detail::NameText;

void PrintLine(const std::string& text) {
    platform::PrintLine(text.c_str());
}

}  // namespace

void ReportUnhandledFailure(const JobSystemCreateInfo& settings, uint32_t name, const Failure& failure) {
    if (settings.onUnhandledFailure) settings.onUnhandledFailure(NameText(name), failure.Exception());
    if (settings.onUnhandledReason) settings.onUnhandledReason(NameText(name), failure.Text());
    if (settings.onUnhandledFailure || settings.onUnhandledReason) return;
    PrintLine("the detached job \"" + std::string(NameText(name)) + "\" failed: " + failure.Text());
}

void ReportPoolFull(const JobSystemCreateInfo& settings, uint32_t commonestName, uint32_t count) {
    if (settings.onPoolFull) {
        settings.onPoolFull(NameText(commonestName), count);
        return;
    }
    PrintLine("a job was refused because the pool is full, and " + std::to_string(count) +
              " of the unreleased jobs are named \"" + std::string(NameText(commonestName)) +
              "\". Release or Detach every handle, or raise jobCapacity from " + std::to_string(settings.jobCapacity));
}

void ReportStackLimit(const JobSystemCreateInfo& settings) {
    if (settings.onStackLimit) {
        settings.onStackLimit();
        return;
    }
    // A throw would unwind locals that running jobs still use.
    PrintLine("too many jobs are waiting at once: raise JobSystemCreateInfo::maxStacks from " +
              std::to_string(settings.maxStacks) + ", or use ScheduleAfter in place of Wait");
    std::abort();
}

void ReportStall(const JobSystemCreateInfo& settings, const std::string& report) {
    if (settings.onStall) {
        settings.onStall(report);
        return;
    }
    PrintLine("work has stood still for " + std::to_string(settings.stallTimeout.count()) + " ms.\n" + report);
}

void ReportInitializeFailure(const std::string& reason) {
    PrintLine("Initialize failed: " + reason);
}

void AbortForLackOfStacks() {
    PrintLine(
        "the system has no memory for another stack: lower JobSystemCreateInfo::stackSize, or use ScheduleAfter "
        "in place of Wait");
    std::abort();
}

}  // namespace chika::jobs::detail
