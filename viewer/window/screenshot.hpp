#pragma once

#include <string>

#include "window/window.hpp"

namespace chika::viewer {

// What ImGui has built, as the bytes of a PNG file.
std::string RasteriseToPng(const Window& window);

}  // namespace chika::viewer
