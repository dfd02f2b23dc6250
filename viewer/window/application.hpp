#pragma once

#include "window/fonts.hpp"
#include "window/input.hpp"
#include "window/window.hpp"

namespace chika::viewer {

class Application {
public:
    Application(Workspace& workspace, std::optional<WindowSize> size, Visibility visibility);

    // Draws only while something changes. `onOpened` is called once, when the files being read now are open; what it
    // throws is shown. `printsState` writes a line to stdout whenever the picture comes to rest or plays.
    void RunUntilClosed(std::function<void()> onOpened, bool printsState);
    // The bytes of a PNG file.
    std::string Screenshot();
    // All of a frame's work but the rasterising.
    void BuildFrame(double seconds, const imgui_versions::Mouse& mouse = {});

private:
    void NoticeNewRuns();
    std::string DescribeState() const;

    Workspace& m_workspace;
    Window m_window;
    Fonts m_fonts;
    Screen m_screen;
    std::array<std::weak_ptr<const Run>, 2> m_noticedRuns;
    std::string m_title;
};

}  // namespace chika::viewer
