// All that differs between Dear ImGui 1.86 and 1.92.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>

#include "draw/layer.hpp"

namespace chika::viewer::imgui_versions {

struct FontFile {
    std::string path;
    int face = 0;

    bool operator==(const FontFile&) const = default;
};

struct Mouse {
    std::optional<Point> at;  // none outside the window
    std::array<bool, 3> down{};
};

// Once, on a new context.
void Configure();

// Between frames. Each file supplies what those before it lack; with none, ImGui's own font is used. `characters` are
// those needed besides Latin-1.
void LoadFonts(std::span<const FontFile> files, float size, std::span<const char32_t> characters);

// Starts a frame that sees this state of the mouse, even if the real mouse has moved on.
void NewFrame(const Mouse& mouse);

}  // namespace chika::viewer::imgui_versions
