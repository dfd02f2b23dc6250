#include "window/application.hpp"

#include <GLFW/glfw3.h>
#include <imgui.h>

#include <iostream>
#include <sstream>
#include <thread>

#include "model/text.hpp"
#include "window/screenshot.hpp"

namespace chika::viewer {
namespace {

// ImGui takes this many to size its tables and tooltips.
constexpr int kFramesToSettle = 3;

}  // namespace

Application::Application(Workspace& workspace, std::optional<WindowSize> size, Visibility visibility)
    : m_workspace(workspace), m_window(size, visibility), m_screen(workspace) {}

void Application::NoticeNewRuns() {
    std::string title;
    for (size_t side = 0; side < m_workspace.view.SideCount(); ++side) {
        const std::shared_ptr<const Run>& run = m_workspace.view.sides[side].run;
        if (std::exchange(m_noticedRuns[side], run).lock() != run) m_fonts.Cover(run->characters);
        title += (side == 0 ? "" : " vs ") + run->title;
    }
    title += title.empty() ? "ChikaJobs" : " - ChikaJobs";
    if (std::exchange(m_title, title) != title) glfwSetWindowTitle(m_window.Handle(), title.c_str());
}

void Application::BuildFrame(double seconds, const imgui_versions::Mouse& mouse) {
    m_workspace.Update();
    m_workspace.view.Advance(seconds);
    NoticeNewRuns();
    m_fonts.Cover(m_screen.Texts());
    m_fonts.Load(m_window.Scale() * m_screen.TextScale());
    imgui_versions::NewFrame(mouse);
    m_screen.Draw();
    ImGui::Render();
}

std::string Application::Screenshot() {
    for (int frame = 0; frame < kFramesToSettle; ++frame) {
        m_workspace.Settle();
        BuildFrame(1);
    }
    return RasteriseToPng(m_window);
}

void Application::RunUntilClosed(std::function<void()> onOpened, bool printsState) {
    using Clock = std::chrono::steady_clock;
    Input input(m_window.Handle(), m_screen, m_workspace);
    const View& view = m_workspace.view;
    Clock::time_point lastFrame = Clock::now();
    for (int framesDue = kFramesToSettle; glfwWindowShouldClose(m_window.Handle()) == 0 && !m_screen.WantsToQuit();) {
        if (framesDue == 0) {
            glfwWaitEvents();
            if (!input.IsActive()) continue;
            lastFrame = Clock::now();
        } else {
            // Not every display waits for its refresh, and mere progress needs few frames.
            const bool onlyWaits = (m_workspace.IsBusy() || view.follows) && !view.IsMoving() && !input.IsActive();
            if (onlyWaits) glfwWaitEventsTimeout(0.03);
            std::this_thread::sleep_until(lastFrame + std::chrono::milliseconds(7));
            glfwPollEvents();
        }
        const Clock::time_point before = std::exchange(lastFrame, Clock::now());
        const double seconds = std::chrono::duration<double>(lastFrame - before).count();
        const bool playedAlready = view.IsMoving();
        bool changes = input.Deliver(seconds) || playedAlready || m_workspace.IsBusy();
        if (onOpened && !m_workspace.LoadingProgress()) {
            try {
                if (view.SideCount() > 0) onOpened();
            } catch (const std::runtime_error& error) {
                m_workspace.error = LabelFor(error.what());
            }
            onOpened = {};
        }
        BuildFrame(playedAlready ? seconds : 0, input.MouseState());
        m_window.Rasterise();

        changes |= view.follows || view.IsMoving() || m_workspace.IsBusy() || m_screen.IsFocusing() || input.IsActive();
        framesDue = changes ? kFramesToSettle : framesDue - 1;
        if (printsState && (framesDue == 0 || view.follows || view.playback.IsPlaying()))
            std::cout << DescribeState() << '\n' << std::flush;
        glfwSwapBuffers(m_window.Handle());
    }
}

std::string Application::DescribeState() const {
    const View& view = m_workspace.view;
    const Selection& selection = view.Selected();
    const TimelinePanel::Drawn& drawn = m_screen.Timeline();
    const auto whole = [](double number) { return std::llround(number); };
    const std::vector<HeldBy> heldBy =
        view.sides[0].findings ? view.sides[0].findings->figures.heldBy : std::vector<HeldBy>();
    std::ostringstream line;
    line << "runs=" << view.SideCount() << " from=" << whole(view.axis.Shown().startNs)
         << " to=" << whole(view.axis.Shown().endNs) << " left=" << whole(drawn.plot.left)
         << " right=" << whole(drawn.plot.right) << " rulerY=" << whole(drawn.plot.top - 8)
         << " rowY=" << whole(drawn.firstRowY) << " labels=" << drawn.labels << " lines=" << drawn.lines
         << " selected=" << (selection.job == kNone ? "" : view.sides[selection.side].run->LabelOf(selection.job))
         << " range=" << (view.Range() ? view.Range()->DurationNs() : 0) << " matches=" << view.MatchCount()
         << " playing=" << view.playback.IsPlaying() << " playhead=" << view.playback.NowNs()
         << " tab=" << static_cast<int>(view.tab) + 1 << " names=" << (view.names ? view.names->size() : 0)
         << " typing=" << m_screen.TakesText() << " failed=" << !m_workspace.error.empty()
         << " follows=" << view.follows << " saved=" << !m_workspace.notice.empty()
         << " heldBy=" << (heldBy.empty() ? "" : heldBy[0].name.substr(0, heldBy[0].name.find(' ')))
         << " painted=" << m_window.IsPainted();
    return line.str();
}

}  // namespace chika::viewer
