#pragma once

#include "draw/pointer.hpp"

namespace chika::viewer {

// The frame strip, the overview and the timeline, filling the rest of the current window.
class TimelinePanel {
public:
    // What was drawn last.
    struct Drawn {
        Rect plot;
        float firstRowY = 0;  // of the first lane
        size_t labels = 0;
        size_t lines = 0;
        size_t lanesInView = 0;
        size_t shrunkLanes = 0;
        float lastRowY = 0;       // of the last lane that is in view
        float captureStripY = 0;  // only for a long capture
    };

    static float WantedHeight(const View& view);
    void Draw(View& view);
    const Drawn& LastDrawn() const { return m_drawn; }

private:
    TimelinePointer m_pointer;
    Drawn m_drawn;
};

}  // namespace chika::viewer
