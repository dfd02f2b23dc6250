#pragma once

#include <chika/profiler/capture.hpp>

#include "reading/byte_source.hpp"
#include "reading/draft.hpp"

namespace chika::trace::detail {

// The draft that the snapshot's JSON would give.
Draft DraftOf(const profiler::CaptureSnapshot& snapshot);

bool IsCompactCapture(std::string_view firstBytes);
// Adds a warning if the file is cut off.
profiler::CaptureSnapshot DecodeCapture(ByteSource& source, std::vector<std::string>& warnings);

}  // namespace chika::trace::detail
