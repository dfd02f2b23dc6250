#include "window/application.hpp"

#include <GLFW/glfw3.h>
#include <imgui.h>

#include <iostream>
#include <thread>

#include "model/text.hpp"
#include "window/screenshot.hpp"
#include "window/test_state.hpp"

namespace chika::viewer {
namespace {

// ImGui needs this many frames to size its tables and tooltips.
constexpr int kFramesToSettle = 3;

}  // namespace

Application::Application(Workspace& workspace, std::optional<WindowSize> size, Visibility visibility)
    : m_workspace(workspace), m_window(size, visibility), m_screen(workspace) {}

void Application::NoticeNewRuns() {
    std::string title;
    for (size_t side = 0; side < m_workspace.view.SideCount(); ++side) {
        const std::shared_ptr<const Run>& run = m_workspace.view.sides[side].run;
        if (std::exchange(m_noticedRuns[side], run).lock() != run) m_fonts.Cover(run->characters);
        if (!run->isSimulated) title += (side == 0 ? "" : " vs ") + run->title;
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
            // A progress bar needs few frames. A running scenario gets fewer still, since drawing would disturb it.
            const bool onlyWaits = (m_workspace.IsBusy() || view.follows) && !view.IsMoving() && !input.IsActive();
            if (onlyWaits && !m_screen.IsFocusing())
                glfwWaitEventsTimeout(m_workspace.IsRunningScenario() ? 0.25 : 0.03);
            // Not every display makes the program wait for its refresh.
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
        if (printsState &&
            (framesDue == 0 || view.follows || view.playback.IsPlaying() || m_workspace.IsRunningScenario())) {
            std::cout << DescribeState(m_workspace, m_screen) << " painted=" << m_window.IsPainted() << '\n'
                      << std::flush;
        }
        glfwSwapBuffers(m_window.Handle());
    }
}

}  // namespace chika::viewer
