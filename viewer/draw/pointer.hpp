#pragma once

#include "draw/layout.hpp"

namespace chika::viewer {

struct PointerInput {
    Point at;
    bool hovers = false;  // nothing else is in the way
    bool left = false;
    bool rightOrMiddle = false;
    bool doubleClicked = false;
    bool shift = false;
    Point wheel{};
};

// Turns clicks, drags and the wheel over the timeline into changes of the view.
class TimelinePointer {
public:
    void Update(View& view, const Layout& layout, const PointerInput& input);
    bool IsDragging() const { return m_drag != Drag::None && m_drag != Drag::Undecided; }

private:
    enum class Drag : uint8_t { None, Undecided, Measure, Pan, Scrub, Scroll };

    void Press(View& view, const Layout& layout, const PointerInput& input);
    void Move(View& view, const Layout& layout, Point at);

    Drag m_drag = Drag::None;
    bool m_wasDown = false;
    Point m_pressedAt;
    double m_pressedNs = 0;
    Point m_lastAt;
};

}  // namespace chika::viewer
