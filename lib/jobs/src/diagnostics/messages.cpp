#include "diagnostics/messages.hpp"

#include <chika/profiler/detail/names.hpp>

#include "platform/assert.hpp"

#include <utility>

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

void ReportRefusal(const JobSystemCreateInfo* settings, uint32_t name) {
    // A handler that schedules a job would be refused in turn, and be called again without end.
    static constinit thread_local bool t_isInHandler = false;
    if (settings == nullptr || t_isInHandler) {
        return PrintLine("the detached job \"" + std::string(NameText(name)) +
                         "\" will not run: " + Failure(Failure::kRefused).Text());
    }
    t_isInHandler = true;
    ReportUnhandledFailure(*settings, name, Failure(Failure::kRefused));
    t_isInHandler = false;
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

void ReportStackLimit(const JobSystemCreateInfo& settings, bool isFirstTime) {
    if (settings.onStackLimit) {
        settings.onStackLimit();
    } else if (isFirstTime) {
        PrintLine("more than " + std::to_string(settings.maxStacks) +
                  " jobs are waiting at once, so new ones now start slowly: use ScheduleAfter in place of Wait, or "
                  "raise maxStacks");
    }
}

void ReportLackOfStacks() {
    PrintLine(
        "the system has no memory for another stack, so a thread stands still until one of its waits ends: use "
        "ScheduleAfter in place of Wait, or lower stackSize");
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

}  // namespace chika::jobs::detail
