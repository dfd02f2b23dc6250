#pragma once

#include <string>
#include <string_view>

namespace chika::bench {

// Users' text made safe for a terminal, as whole lines of at most 100 columns. Each line begins with `indent` spaces.
std::string Wrapped(std::string_view text, size_t indent = 0);

}  // namespace chika::bench
