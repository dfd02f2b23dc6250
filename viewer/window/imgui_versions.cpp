#include "window/imgui_versions.hpp"

#include <imgui.h>
#include <imgui_impl_glfw.h>
#include <imgui_impl_opengl3.h>

// 1.87 queues input events, and 1.92 renders glyphs when they are first drawn.
#define CHIKA_IMGUI_QUEUES_INPUT (IMGUI_VERSION_NUM >= 18700)
#define CHIKA_IMGUI_LOADS_GLYPHS (IMGUI_VERSION_NUM >= 19200)

namespace chika::viewer::imgui_versions {

void Configure() {
#if CHIKA_IMGUI_QUEUES_INPUT
    // Our Input class already spreads the events over frames.
    ImGui::GetIO().ConfigInputTrickleEventQueue = false;
#endif
}

void LoadFonts(std::span<const FontFile> files, float size, [[maybe_unused]] std::span<const char32_t> characters) {
    ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
    ImFontConfig config;
    config.SizePixels = size;
#if CHIKA_IMGUI_LOADS_GLYPHS
    while (!atlas.Fonts.empty()) atlas.RemoveFont(atlas.Fonts.back());
#else
    atlas.Clear();
    std::vector<ImWchar> ranges{0x20, 0xFF};
    for (const char32_t character : characters) {
        if (character <= IM_UNICODE_CODEPOINT_MAX) ranges.insert(ranges.end(), 2, static_cast<ImWchar>(character));
    }
    ranges.push_back(0);
    config.GlyphRanges = ranges.data();
    config.OversampleH = 2;
#endif
    for (const FontFile& file : files) {
        config.FontNo = static_cast<decltype(config.FontNo)>(file.face);
        atlas.AddFontFromFileTTF(file.path.c_str(), size, &config);
        config.MergeMode = true;
    }
    if (files.empty()) atlas.AddFontDefault(&config);
#if CHIKA_IMGUI_LOADS_GLYPHS
    // Last, since adding or removing a font brings back the size of the frame before.
    ImGui::GetStyle().FontSizeBase = size;
#else
    atlas.Build();
    // Only the texture is made again. If the vertex buffers were too, the backend would assume that they are as large
    // as the old ones, and would draw nothing.
    ImGui_ImplOpenGL3_NewFrame();
    ImGui_ImplOpenGL3_DestroyFontsTexture();
    ImGui_ImplOpenGL3_CreateFontsTexture();
#endif
}

void NewFrame(const Mouse& mouse) {
    ImGui_ImplOpenGL3_NewFrame();
    ImGui_ImplGlfw_NewFrame();
    ImGuiIO& io = ImGui::GetIO();
    const Point at = mouse.at.value_or(Point{-FLT_MAX, -FLT_MAX});
#if CHIKA_IMGUI_QUEUES_INPUT
    io.AddMousePosEvent(at.x, at.y);
    for (int button = 0; button < 3; ++button) io.AddMouseButtonEvent(button, mouse.down[button]);
#else
    io.MousePos = {at.x, at.y};
    for (int button = 0; button < 3; ++button) io.MouseDown[button] = mouse.down[button];
#endif
    ImGui::NewFrame();
}

}  // namespace chika::viewer::imgui_versions
