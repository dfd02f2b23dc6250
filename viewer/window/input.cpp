#include "window/input.hpp"

#include <GLFW/glfw3.h>
#include <imgui.h>
#include <imgui_impl_glfw.h>

#include "model/text.hpp"

namespace chika::viewer {
namespace {

// These keys are known by their position on the keyboard, and they act for as long as they are held.
std::string_view HeldKeyName(int key) {
    switch (key) {
        case GLFW_KEY_W: return "W";
        case GLFW_KEY_A: return "A";
        case GLFW_KEY_S: return "S";
        case GLFW_KEY_D: return "D";
        case GLFW_KEY_UP: return "Up";
        case GLFW_KEY_DOWN: return "Down";
        default: return "";
    }
}

std::string UpperCased(char character) {
    return {character >= 'a' && character <= 'z' ? static_cast<char>(character - 'a' + 'A') : character};
}

// Layouts such as the Russian one have no Latin letters. There a key stands for what the US layout has in its place,
// which is also how GLFW numbers the keys. Returns 0 for a key that prints nothing.
char UsCharacterOf(int key) {
    return key > GLFW_KEY_SPACE && key <= GLFW_KEY_GRAVE_ACCENT ? static_cast<char>(key) : '\0';
}

// Returns "" for a key that also sends a character, because the character is right in any layout.
std::string KeyName(int key, int scancode, int modifiers) {
    const bool shift = (modifiers & GLFW_MOD_SHIFT) != 0;
    if ((modifiers & GLFW_MOD_CONTROL) != 0) {
        const char* printed = glfwGetKeyName(key, scancode);
        if (printed == nullptr) return "";
        const char character = static_cast<unsigned char>(*printed) < 0x80 ? *printed : UsCharacterOf(key);
        if (character == '=' || character == '+') return "Ctrl++";
        return (shift ? "Ctrl+Shift+" : "Ctrl+") + UpperCased(character);
    }
    switch (key) {
        case GLFW_KEY_SPACE: return "Space";
        case GLFW_KEY_ESCAPE: return "Esc";
        case GLFW_KEY_ENTER:
        case GLFW_KEY_KP_ENTER: return shift ? "Shift+Enter" : "Enter";
        case GLFW_KEY_HOME: return "Home";
        case GLFW_KEY_PAGE_UP: return "PgUp";
        case GLFW_KEY_PAGE_DOWN: return "PgDn";
        case GLFW_KEY_LEFT: return "Left";
        case GLFW_KEY_RIGHT: return "Right";
        case GLFW_KEY_UP: return "Up";
        case GLFW_KEY_DOWN: return "Down";
        case GLFW_KEY_TAB: return "Tab";
        case GLFW_KEY_F10: return "F10";
        case GLFW_KEY_F1: return "F1";
        case GLFW_KEY_F5: return "F5";
        default: return "";
    }
}

}  // namespace

void Input::Queue(GLFWwindow* window, Event event) {
    auto* input = static_cast<Input*>(glfwGetWindowUserPointer(window));
    if (input != nullptr) input->m_events.push_back(std::move(event));
}

Input::Input(GLFWwindow* window, Screen& screen, Workspace& workspace)
    : m_window(window), m_screen(screen), m_workspace(workspace) {
    glfwSetWindowUserPointer(window, this);
    ListenToMouse();
    glfwSetKeyCallback(window, [](GLFWwindow* from, int key, int scancode, int action, int modifiers) {
        Queue(from, [=](Input& input) { return input.OnKey(key, scancode, action, modifiers); });
    });
    glfwSetCharCallback(window, [](GLFWwindow* from, unsigned character) {
        Queue(from, [=](Input& input) { return input.OnCharacter(character); });
    });
    glfwSetDropCallback(window, [](GLFWwindow* from, int count, const char** names) {
        std::vector<std::filesystem::path> paths;
        for (const char* name : std::span(names, count)) paths.push_back(PathFromUtf8(name));
        Queue(from, [paths](Input& input) {
            input.m_workspace.OpenAll(paths);
            return false;
        });
    });
    // These only ask for a frame.
    glfwSetWindowRefreshCallback(window, [](GLFWwindow* from) { Queue(from, [](Input&) { return false; }); });
    glfwSetFramebufferSizeCallback(window,
                                   [](GLFWwindow* from, int, int) { Queue(from, [](Input&) { return false; }); });
    glfwSetWindowContentScaleCallback(
        window, [](GLFWwindow* from, float, float) { Queue(from, [](Input&) { return false; }); });
}

Input::~Input() {
    glfwSetWindowUserPointer(m_window, nullptr);
}

void Input::ListenToMouse() {
    glfwSetCursorPosCallback(m_window, [](GLFWwindow* from, double x, double y) {
        Queue(from, [at = Point{static_cast<float>(x), static_cast<float>(y)}](Input& input) {
            input.m_mouse.at = at;
            return false;
        });
    });
    glfwSetCursorEnterCallback(m_window, [](GLFWwindow* from, int entered) {
        Queue(from, [=](Input& input) {
            const bool drags = std::ranges::count(input.m_mouse.down, true) > 0;
            if (entered == GLFW_FALSE && !drags) input.m_mouse.at.reset();
            return false;
        });
    });
    glfwSetMouseButtonCallback(m_window, [](GLFWwindow* from, int button, int action, int) {
        if (button > GLFW_MOUSE_BUTTON_MIDDLE) return;
        Queue(from, [=](Input& input) {
            input.m_mouse.down[button] = action == GLFW_PRESS;
            return true;
        });
    });
    glfwSetScrollCallback(m_window, [](GLFWwindow* from, double x, double y) {
        Queue(from, [=](Input&) {
            ImGui_ImplGlfw_ScrollCallback(from, x, y);
            return false;
        });
    });
}

bool Input::OnKey(int key, int scancode, int action, int modifiers) {
    ImGui_ImplGlfw_KeyCallback(m_window, key, scancode, action, modifiers);
    const bool plain = (modifiers & (GLFW_MOD_CONTROL | GLFW_MOD_ALT | GLFW_MOD_SUPER)) == 0;
    if (action != GLFW_RELEASE) m_lastKey = key;
    if (action == GLFW_RELEASE) {
        m_heldSeconds.erase(key);
    } else if (plain && !HeldKeyName(key).empty() && !m_screen.ShowsList()) {
        if (action == GLFW_PRESS && !m_screen.TakesText()) {
            m_screen.Press(HeldKeyName(key));
            m_heldSeconds[key] = 0;
        }
    } else if (const std::string name = KeyName(key, scancode, modifiers); !name.empty()) {
        if (action == GLFW_PRESS || name != "Space") m_screen.Press(name);
    }
    // A repeat does not get a frame of its own. Repeats come faster than slow frames are drawn, so they would pile up
    // and go on after the key is released.
    return action != GLFW_REPEAT && (key >= GLFW_KEY_ESCAPE || !plain);
}

bool Input::OnCharacter(unsigned character) {
    if (m_screen.TakesText()) {
        ImGui_ImplGlfw_CharCallback(m_window, character);
    } else {
        const std::string name = UpperCased(character < 0x80 ? static_cast<char>(character) : UsCharacterOf(m_lastKey));
        if (name.find_first_of("WASD") == std::string::npos) m_screen.Press(name);
    }
    return false;
}

bool Input::Deliver(double seconds) {
    const bool active = IsActive();
    // A press has made one step. More follow once it is clear that the key is held, not tapped.
    constexpr double kTapSeconds = 0.12;
    constexpr double kStepsPerSecond = 10;
    for (auto& [key, heldSeconds] : m_heldSeconds) {
        if (heldSeconds > kTapSeconds) m_screen.Press(HeldKeyName(key), std::min(seconds, 0.1) * kStepsPerSecond);
        heldSeconds += seconds;
    }
    for (bool full = false; !full && !m_events.empty() && !m_screen.IsFocusing();) {
        const Event event = std::move(m_events.front());
        m_events.pop_front();
        full = event(*this);
    }
    return active;
}

}  // namespace chika::viewer
