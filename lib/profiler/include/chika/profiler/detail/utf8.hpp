// Not for programs: it changes without notice.
#pragma once

#include <string>
#include <string_view>

namespace chika::profiler::detail {

// `text` with U+FFFD in place of each byte that is not UTF-8.
std::string ValidUtf8(std::string_view text);

}  // namespace chika::profiler::detail
