#pragma once

#include <chika/trace/analysis.hpp>

namespace chika::trace::detail {

// The critical path ends where `pathThread` does, if that thread waits for jobs; otherwise it is the longest of all.
Analysis AnalyzeRange(const Trace& trace, TimeRange range, ThreadIndex pathThread);

}  // namespace chika::trace::detail
