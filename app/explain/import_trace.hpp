#pragma once

#include <chika/trace/trace.hpp>
#include <optional>
#include <string>

#include "scenario/workflow.hpp"

namespace chika::bench {

// The recorded work, or one frame of it, as one dag step. Costs are as recorded unless `totalWorkNs` scales them.
// Throws InputError if there is no work, or more than a scenario may hold.
Imported ImportTrace(const trace::Trace& trace, const std::string& source, std::optional<size_t> frame = {},
                     std::optional<double> totalWorkNs = {});

}  // namespace chika::bench
