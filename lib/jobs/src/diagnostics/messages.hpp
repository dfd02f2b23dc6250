// Everything that the library tells the user outside a return value: through a handler if there is one, else on stderr.
#pragma once

#include <chika/jobs/create_info.hpp>
#include <chika/jobs/job_result.hpp>

#include <cstdint>
#include <string>

namespace chika::jobs::detail {

void ReportUnhandledFailure(const JobSystemCreateInfo& settings, uint32_t name, const Failure& failure);
// For a detached job. `settings` is null if the system is not running.
void ReportRefusal(const JobSystemCreateInfo* settings, uint32_t name);
void ReportPoolFull(const JobSystemCreateInfo& settings, uint32_t commonestName, uint32_t count);
void ReportStackLimit(const JobSystemCreateInfo& settings, bool isFirstTime);
void ReportLackOfStacks();
void ReportStall(const JobSystemCreateInfo& settings, const std::string& report);
void ReportInitializeFailure(const std::string& reason);

}  // namespace chika::jobs::detail
