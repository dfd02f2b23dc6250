#pragma once

#include "window/fonts.hpp"
#include "window/input.hpp"
#include "window/window.hpp"

namespace chika::viewer {

class Application {
public:
    Application(Workspace& workspace, std::optional<WindowSize> size, Visibility visibility);

    // Draws only while something changes. `onOpened` is called once, when the files that are being read have been
    // opened. If it throws, the error is shown. With `printsState`, a line for the tests goes to stdout whenever the
    // picture comes to rest, and for each frame of playback.
    void RunUntilClosed(std::function<void()> onOpened, bool printsState);
    // The bytes of a PNG file.
    std::string Screenshot();
    // Does all the work of a frame except rasterising it.
    void BuildFrame(double seconds, const imgui_versions::Mouse& mouse = {});

private:
    void NoticeNewRuns();

    Workspace& m_workspace;
    Window m_window;
    Fonts m_fonts;
    Screen m_screen;
    std::array<std::weak_ptr<const Run>, 2> m_noticedRuns;
    std::string m_title;
};

}  // namespace chika::viewer
