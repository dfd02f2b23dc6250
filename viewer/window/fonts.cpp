#include "window/fonts.hpp"

#include <imgui_internal.h>

#include <cmath>

#include "panels/theme.hpp"

namespace chika::viewer {
namespace {

constexpr float kFontPixels = 15;

}  // namespace

void Fonts::Cover(std::string_view text) {
    while (!text.empty()) {
        unsigned character = 0;
        const int length = ImTextCharFromUtf8(&character, text.data(), text.data() + text.size());
        if (length > 0 && character > 0xFF) m_characters.insert(character);
        text.remove_prefix(std::max(length, 1));
    }
}

void Fonts::Load(float scale) {
    if (scale == m_loadedScale && m_characters.size() == m_loadedCharacters) return;
    m_loadedScale = scale;
    m_loadedCharacters = m_characters.size();
    ApplyTheme(scale);
    const std::vector<char32_t> characters(m_characters.begin(), m_characters.end());
    imgui_versions::LoadFonts(m_find(characters), std::round(kFontPixels * scale), characters);
}

}  // namespace chika::viewer
