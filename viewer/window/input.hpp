#pragma once

#include <deque>
#include <functional>
#include <map>

#include "panels/screen.hpp"
#include "window/imgui_versions.hpp"

struct GLFWwindow;

namespace chika::viewer {

// Queues the window's events, and hands them on so that a frame sees at most one press or release. However slowly
// frames are drawn, no quick click or key is lost or taken out of order.
class Input {
public:
    Input(GLFWwindow* window, Screen& screen, Workspace& workspace);
    ~Input();
    Input(const Input&) = delete;
    Input& operator=(const Input&) = delete;

    // Call this before each frame, with the time since the last one. Returns whether there was any input.
    bool Deliver(double seconds);
    bool IsActive() const { return !m_events.empty() || !m_heldSeconds.empty(); }
    const imgui_versions::Mouse& MouseState() const { return m_mouse; }

private:
    // Returns true if the next event must wait for the next frame.
    using Event = std::function<bool(Input&)>;

    static void Queue(GLFWwindow* window, Event event);
    void ListenToMouse();
    bool OnKey(int key, int scancode, int action, int modifiers);
    bool OnCharacter(unsigned character);

    GLFWwindow* m_window;
    Screen& m_screen;
    Workspace& m_workspace;
    std::deque<Event> m_events;
    imgui_versions::Mouse m_mouse;
    std::map<int, double> m_heldSeconds;  // by key
    int m_lastKey = 0;                    // the key that the next character comes from
};

}  // namespace chika::viewer
