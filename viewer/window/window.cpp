#include "window/window.hpp"

#include <GLFW/glfw3.h>
#include <imgui.h>
#include <imgui_impl_glfw.h>
#include <imgui_impl_opengl3.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

#include <stdexcept>

#include "draw/palette.hpp"
#include "window/imgui_versions.hpp"

namespace chika::viewer {
namespace {

[[noreturn]] void GiveUp(std::string_view what, std::string_view remedy) {
    const char* reason = nullptr;
    glfwGetError(&reason);
    const std::string message =
        std::string(what) + (reason == nullptr ? "" : " (" + std::string(reason) + ")") + "; " + std::string(remedy);
    glfwTerminate();
    throw std::runtime_error(message);
}

bool RunsOnWayland() {
#if GLFW_VERSION_MAJOR > 3 || GLFW_VERSION_MINOR >= 4
    return glfwGetPlatform() == GLFW_PLATFORM_WAYLAND;
#else
    // Before 3.4, a build of GLFW supports only one platform, which its version string names.
    return std::string_view(glfwGetVersionString()).find("Wayland") != std::string_view::npos;
#endif
}

WindowSize SizeForMonitor() {
    GLFWmonitor* monitor = glfwGetPrimaryMonitor();
    WindowSize room{1600, 1000};
    if (monitor != nullptr) glfwGetMonitorWorkarea(monitor, nullptr, nullptr, &room.width, &room.height);
    // On Wayland, GLFW gives the work area in pixels, but takes the size of a window in scaled units.
    float scale = 1;
    if (monitor != nullptr && RunsOnWayland()) glfwGetMonitorContentScale(monitor, &scale, nullptr);
    const auto mostOf = [&](int length) {
        return static_cast<int>(static_cast<float>(length) * 0.85F / std::max(scale, 1.0F));
    };
    return {std::max(mostOf(room.width), 640), std::max(mostOf(room.height), 400)};
}

}  // namespace

Window::Window(std::optional<WindowSize> size, Visibility visibility) {
    if (glfwInit() != GLFW_TRUE) {
        GiveUp("there is no display to open a window on",
               "without one, use `xvfb-run -a chikajobs-viewer TRACE --screenshot F.png` or `chikajobs-bench analyze "
               "TRACE`");
    }
    const bool shown = visibility == Visibility::Shown;
    if (!size) size = shown ? SizeForMonitor() : WindowSize{1600, 900};
    glfwWindowHint(GLFW_VISIBLE, shown ? GLFW_TRUE : GLFW_FALSE);
    // 3.2 has the base vertex that lets one draw list hold more than 65,536 vertices.
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 2);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_OPENGL_FORWARD_COMPAT, GLFW_TRUE);
    glfwWindowHint(GLFW_DEPTH_BITS, 0);
    glfwWindowHint(GLFW_STENCIL_BITS, 0);
    glfwWindowHintString(GLFW_X11_CLASS_NAME, "chikajobs-viewer");
    glfwWindowHintString(GLFW_X11_INSTANCE_NAME, "chikajobs-viewer");
    m_handle = glfwCreateWindow(size->width, size->height, "ChikaJobs", nullptr, nullptr);
    if (m_handle == nullptr)
        GiveUp("the display offers no OpenGL 3.2", "Mesa (libgl1-mesa-dri) provides it in software");
    glfwSetWindowSizeLimits(m_handle, 640, 400, GLFW_DONT_CARE, GLFW_DONT_CARE);
    glfwMakeContextCurrent(m_handle);
    glfwSwapInterval(1);

    ImGui::CreateContext();
    ImGui::GetIO().IniFilename = nullptr;
    // A blinking cursor would keep the window drawing.
    ImGui::GetIO().ConfigInputTextCursorBlink = false;
    imgui_versions::Configure();
    ImGui_ImplGlfw_InitForOpenGL(m_handle, false);
    ImGui_ImplOpenGL3_Init("#version 150");
}

Window::~Window() {
    ImGui_ImplOpenGL3_Shutdown();
    ImGui_ImplGlfw_Shutdown();
    ImGui::DestroyContext();
#ifdef __SANITIZE_ADDRESS__
    __lsan_do_leak_check();  // at exit the graphics driver is unloaded, and what it still held looks leaked
#endif
    glfwDestroyWindow(m_handle);
    glfwTerminate();
}

// On macOS and Wayland a window is measured in points. ImGui already scales those to pixels, so that part is left out.
float Window::Scale() const {
    float scale = 1;
    int width = 0;
    glfwGetWindowContentScale(m_handle, &scale, nullptr);
    glfwGetWindowSize(m_handle, &width, nullptr);
    const int pixels = Pixels().width;
    return std::clamp(width > 0 && pixels > 0 ? scale * static_cast<float>(width) / static_cast<float>(pixels) : scale,
                      1.0F, 4.0F);
}

WindowSize Window::Pixels() const {
    WindowSize size;
    glfwGetFramebufferSize(m_handle, &size.width, &size.height);
    return size;
}

void Window::Rasterise() const {
    const WindowSize size = Pixels();
    const ImVec4 gaps = ImGui::ColorConvertU32ToFloat4(colours::kRule);
    glViewport(0, 0, size.width, size.height);
    glClearColor(gaps.x, gaps.y, gaps.z, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
}

bool Window::IsPainted() const {
    Colour pixel = 0;
    glReadPixels(0, Pixels().height - 1, 1, 1, GL_RGBA, GL_UNSIGNED_INT_8_8_8_8_REV, &pixel);
    return Faded(pixel, 0) == Faded(colours::kRaised, 0);
}

}  // namespace chika::viewer
