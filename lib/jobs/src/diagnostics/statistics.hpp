#pragma once

#include <chika/jobs/statistics.hpp>

namespace chika::jobs::detail {

class Runtime;

JobSystemStatistics ReadStatistics(const Runtime& runtime);

// Lets a capture carry the statistics.
void OfferStatisticsToProfiler(const Runtime& runtime);
void WithdrawStatisticsFromProfiler(const Runtime& runtime);

}  // namespace chika::jobs::detail
