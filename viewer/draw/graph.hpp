// The picture of a frame's graph.
#pragma once

#include "draw/layer.hpp"
#include "state/view.hpp"

namespace chika::viewer {

// Which part of the graph is in view. At a zoom of 1 the whole graph fits.
struct GraphCamera {
    float zoom = 1;
    Point centre{};  // in columns and rows
};

// Turns columns and rows into pixels. Each grows with the zoom only until a node is large enough to read.
class GraphProjection {
public:
    GraphProjection(const GraphLayout& layout, GraphCamera camera, Rect whole, float fontHeight);

    Point At(float column, float row) const;
    Rect NodeRect(uint32_t node) const;
    // Returns kNone if no node is there.
    uint32_t NodeAt(Point point) const;

    // Each of these returns the camera after a change. The point that is zoomed about stays where it is.
    GraphCamera Zoomed(float factor, Point about) const;
    GraphCamera Panned(Point byPixels) const;
    GraphCamera Showing(uint32_t node) const;

    const Rect area;
    const float em;

private:
    const GraphLayout& m_layout;
    GraphCamera m_camera;
    Point m_pixelsEach;  // for a column and for a row
};

// In the order of painting.
struct GraphPicture {
    Layer edges;
    Layer nodes;
};

// Draws `view.graph`, which must be set.
GraphPicture DrawGraph(const View& view, const GraphProjection& projection);
// The node of the selected job, or kNone.
uint32_t SelectedNode(const View& view);

}  // namespace chika::viewer
