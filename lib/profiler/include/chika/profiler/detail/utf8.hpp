// Not for programs: it changes without notice.
#pragma once

#include <string>
#include <string_view>

namespace chika::profiler::detail {

// Returns `text` with each byte that is not valid UTF-8 replaced by U+FFFD.
std::string ValidUtf8(std::string_view text);

}  // namespace chika::profiler::detail
