#pragma once

#include "draw/graph.hpp"
#include "state/workspace.hpp"

namespace chika::viewer {

// The Graph tab. The wheel zooms, a drag pans and a click selects.
class GraphPanel {
public:
    void Draw(Workspace& workspace);
    // Where the node of the job that started last was drawn.
    Rect LastNodeRect() const { return m_lastNodeRect; }

private:
    void FollowPointer(View& view, const GraphProjection& projection);

    GraphCamera m_camera;
    uint32_t m_selected = kNone;  // when it changes, the camera moves to show it
    Rect m_lastNodeRect;
};

}  // namespace chika::viewer
