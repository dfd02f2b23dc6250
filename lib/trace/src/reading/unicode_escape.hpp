#pragma once

#include <cstdint>
#include <string>

namespace chika::trace::detail {

// Appends the value of a \u escape. The second half of a surrogate pair joins the first.
void AppendUtf16Unit(std::string& text, uint32_t unit);

}  // namespace chika::trace::detail
