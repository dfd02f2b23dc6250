#include <cstdlib>
#include <filesystem>

#include "window/fonts.hpp"

namespace chika::viewer {
namespace {

// Those that come with Windows: Segoe UI, and for other characters its fonts for Asian scripts and for symbols.
std::vector<imgui_versions::FontFile> FontFilesFor(const std::vector<char32_t>& characters) {
    const char* windows = std::getenv("WINDIR");
    std::vector<imgui_versions::FontFile> files;
    for (const char* name :
         {"segoeui.ttf", "msyh.ttc", "YuGothR.ttc", "malgun.ttf", "Nirmala.ttf", "LeelawUI.ttf", "seguisym.ttf"}) {
        const std::filesystem::path path = std::filesystem::path(windows ? windows : "") / "Fonts" / name;
        std::error_code missing;
        if (std::filesystem::is_regular_file(path, missing)) {
            files.push_back({path.string(), 0});
        }
        if (files.empty() || characters.empty()) break;
    }
    return files;
}

}  // namespace

FontFinder SystemFontFinder() {
    return FontFilesFor;
}

}  // namespace chika::viewer
