#pragma once

#include <chika/profiler/detail/write_capture.hpp>

namespace chika::profiler::detail {

// Writes a part of the capture as Chrome Trace Event JSON, a window at a time. Returns why it could not, or nothing.
std::string WriteTraceDocument(const CapturePart& part, const ByteSink& sink);

}  // namespace chika::profiler::detail
