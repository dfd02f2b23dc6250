#pragma once

#include <functional>
#include <set>

#include "window/imgui_versions.hpp"

namespace chika::viewer {

// Finds font files. The first has the Latin letters, and the others supply those characters. If it finds none, ImGui's
// own font is used.
using FontFinder = std::function<std::vector<imgui_versions::FontFile>(const std::vector<char32_t>& characters)>;
FontFinder SystemFontFinder();

// The system's sans-serif font, and whichever others it takes to show the text that has been met.
class Fonts {
public:
    void Cover(std::string_view text);
    // Between frames. Does nothing unless the scale or the characters have changed.
    void Load(float scale);

private:
    FontFinder m_find = SystemFontFinder();
    std::set<char32_t> m_characters;
    size_t m_loadedCharacters = 0;
    float m_loadedScale = 0;
};

}  // namespace chika::viewer
