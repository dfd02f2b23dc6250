#pragma once

#include "reading/byte_source.hpp"

namespace chika::trace::detail {

// Reads a whole document in the Chrome Trace Event format.
Trace ReadJson(ByteSource& source, const ReadOptions& options);

}  // namespace chika::trace::detail
