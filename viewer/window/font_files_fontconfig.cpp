#include <fontconfig/fontconfig.h>

#include <filesystem>
#include <memory>

#include "window/fonts.hpp"

namespace chika::viewer {
namespace {

std::string_view TextProperty(const FcPattern* font, const char* property) {
    FcChar8* text = nullptr;
    return FcPatternGetString(font, property, 0, &text) == FcResultMatch ? reinterpret_cast<const char*>(text) : "";
}

// ImGui reads plain TrueType and OpenType outlines, and nothing compressed or coloured.
bool ImGuiCanRead(const FcPattern* font) {
    FcBool coloured = FcFalse;
    FcPatternGetBool(font, FC_COLOR, 0, &coloured);
    const std::filesystem::path path(TextProperty(font, FC_FILE));
    const std::string_view format = TextProperty(font, FC_FONTFORMAT);
    std::error_code missing;
    return coloured == FcFalse && (format == "TrueType" || format == "CFF") &&
           !path.extension().string().starts_with(".woff") && std::filesystem::is_regular_file(path, missing);
}

// In fontconfig's order of preference, each font that has a character that those before it lack.
std::vector<imgui_versions::FontFile> FontFilesFor(FcConfig* config, const std::vector<char32_t>& characters) {
    const std::unique_ptr<FcPattern, decltype(&FcPatternDestroy)> wanted(
        FcNameParse(reinterpret_cast<const FcChar8*>("sans-serif")), FcPatternDestroy);
    FcConfigSubstitute(config, wanted.get(), FcMatchPattern);
    FcDefaultSubstitute(wanted.get());
    FcResult result = FcResultNoMatch;
    const std::unique_ptr<FcFontSet, decltype(&FcFontSetDestroy)> fonts(
        FcFontSort(config, wanted.get(), FcFalse, nullptr, &result), FcFontSetDestroy);

    std::vector<imgui_versions::FontFile> files;
    std::vector<char32_t> lacking = characters;
    lacking.push_back('a');
    for (int index = 0; fonts && index < fonts->nfont && !lacking.empty(); ++index) {
        const FcPattern* font = fonts->fonts[index];
        FcCharSet* has = nullptr;
        if (FcPatternGetCharSet(font, FC_CHARSET, 0, &has) != FcResultMatch || !ImGuiCanRead(font)) continue;
        if (std::erase_if(lacking, [&](char32_t each) { return FcCharSetHasChar(has, each) != FcFalse; }) == 0)
            continue;
        int face = 0;
        FcPatternGetInteger(font, FC_INDEX, 0, &face);
        // The upper half numbers a variable font's instance.
        files.push_back({std::string(TextProperty(font, FC_FILE)), face & 0xFFFF});
    }
    return files;
}

}  // namespace

// Not a static: LeakSanitizer cannot follow the offsets in a configuration that is still loaded.
FontFinder SystemFontFinder() {
    const std::shared_ptr<FcConfig> config(FcInitLoadConfigAndFonts(), FcConfigDestroy);
    return [config](const std::vector<char32_t>& characters) { return FontFilesFor(config.get(), characters); };
}

}  // namespace chika::viewer
