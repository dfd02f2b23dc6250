#pragma once

#include <chika/trace/analysis.hpp>

namespace chika::trace::detail {

ThreadTimes MeasureThread(const Trace& trace, ThreadIndex thread, TimeRange range,
                          std::span<const TimeRange> pauses = {});
Load MeasureLoad(const Trace& trace, TimeRange range);

}  // namespace chika::trace::detail
