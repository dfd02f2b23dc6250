#pragma once

#include <chika/profiler/capture.hpp>

#include "writer/json_output.hpp"

namespace chika::profiler::detail {

// The whole file, as docs/traces.md describes it.
void WriteTraceDocument(const CaptureSnapshot& snapshot, const TextSink& sink);

}  // namespace chika::profiler::detail
