#pragma once

#include <chika/trace/trace.hpp>

namespace chika::trace::detail {

// The parts of `range` between the end of a frame and the next mark, in order.
inline std::vector<TimeRange> PausesIn(const Trace& trace, TimeRange range) {
    std::vector<TimeRange> pauses;
    for (const int64_t endNs : trace.frameEnds) {
        const auto mark = std::lower_bound(trace.frameMarks.begin(), trace.frameMarks.end(), endNs);
        if (mark == trace.frameMarks.end() || (!pauses.empty() && endNs < pauses.back().endNs)) continue;
        if (const TimeRange pause = TimeRange{endNs, *mark}.Within(range); pause.DurationNs() > 0)
            pauses.push_back(pause);
    }
    return pauses;
}

}  // namespace chika::trace::detail
