#pragma once

#include <chika/profiler/detail/write_capture.hpp>

namespace chika::profiler::detail {

// Writes a part of the capture as Chrome Trace Event JSON, one window at a time. Returns an error message, which is
// empty on success.
std::string WriteTraceDocument(const CapturePart& part, const ByteSink& sink);

}  // namespace chika::profiler::detail
