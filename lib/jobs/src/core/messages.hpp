// Everything that the library tells the user outside a return value: through a handler if there is one, else on stderr.
#pragma once

#include <chika/jobs/create_info.hpp>

#include <cstdint>
#include <exception>
#include <string>

namespace chika::jobs::detail {

std::string Describe(const std::exception_ptr& error);

void ReportUnhandledFailure(const JobSystemCreateInfo& settings, uint32_t name, const std::exception_ptr& error);
void ReportPoolFull(const JobSystemCreateInfo& settings, uint32_t commonestName, uint32_t count);
void ReportStackLimit(const JobSystemCreateInfo& settings);
void ReportInitializeFailure(const std::string& reason);
[[noreturn]] void AbortForLackOfStacks();

}  // namespace chika::jobs::detail
