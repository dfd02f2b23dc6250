#pragma once

#include "panels/screen.hpp"

namespace chika::viewer {

// Describes what the window shows as one line of name=value words, for the tests that drive it with real input.
std::string DescribeState(const Workspace& workspace, const Screen& screen);

}  // namespace chika::viewer
