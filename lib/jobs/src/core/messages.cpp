#include "core/messages.hpp"

#include <chika/profiler/detail/names.hpp>

#include <cstdio>
#include <cstdlib>

namespace chika::jobs::detail {
namespace {

using profiler::detail::NameText;

void PrintLine(const std::string& text) {
    std::fprintf(stderr, "chika::jobs: %s\n", text.c_str());
}

}  // namespace

std::string Describe(const std::exception_ptr& error) {
    try {
        std::rethrow_exception(error);
    } catch (const std::exception& exception) {
        return exception.what();
    } catch (...) {
        return "an exception that is no std::exception";
    }
}

void ReportUnhandledFailure(const JobSystemCreateInfo& settings, uint32_t name, const std::exception_ptr& error) {
    if (settings.onUnhandledFailure) {
        settings.onUnhandledFailure(NameText(name), error);
        return;
    }
    PrintLine("the detached job \"" + std::string(NameText(name)) + "\" failed: " + Describe(error));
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
