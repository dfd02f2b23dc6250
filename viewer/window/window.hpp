#pragma once

#include <optional>

struct GLFWwindow;

namespace chika::viewer {

struct WindowSize {
    int width = 0;
    int height = 0;
};

enum class Visibility : unsigned char { Shown, Hidden };

// A window with OpenGL and ImGui set up in it. There is one at a time, on the main thread.
class Window {
public:
    // Throws, saying what to do, if there is no display or no OpenGL 3.
    Window(std::optional<WindowSize> size, Visibility visibility);
    ~Window();
    Window(const Window&) = delete;
    Window& operator=(const Window&) = delete;

    GLFWwindow* Handle() const { return m_handle; }
    // How much larger the display wants things drawn.
    float Scale() const;
    WindowSize Pixels() const;
    // Paints what ImGui has built into the bound framebuffer.
    void Rasterise() const;
    // Tells the tests whether anything was painted, by checking that the top left pixel has the menu bar's colour.
    bool IsPainted() const;

private:
    GLFWwindow* m_handle = nullptr;
};

}  // namespace chika::viewer
