#include "draw/graph.hpp"

#include "draw/palette.hpp"
#include "draw/parts.hpp"
#include "model/text.hpp"

namespace chika::viewer {
namespace {

constexpr float kWidestColumnEms = 12;
constexpr float kTallestRowEms = 3.8F;
// The share of its column and of its row that a node leaves empty on each side.
constexpr Point kNodeMargin{0.1F, 0.07F};
// More lines than this would be slow to draw, and would only fill the picture. So a larger graph shows an even sample.
constexpr size_t kMostGraphLines = 3000;

bool Overlaps(Rect a, Rect b) {
    return a.left <= b.right && b.left <= a.right && a.top <= b.bottom && b.top <= a.bottom;
}

class EdgeDrawing {
public:
    EdgeDrawing(const FrameGraph& graph, const GraphProjection& projection)
        : m_nodes(graph.layout.nodes), m_projection(projection) {}

    // Adds the part of a node's trunk that crosses that many columns.
    void AddTrunk(uint32_t node, size_t columns, Colour colour, float thickness) {
        for (size_t step = 0; step < columns; ++step) {
            const Point entry = m_projection.At(static_cast<float>(m_nodes[node].column + 1 + step) + kNodeMargin.x,
                                                m_nodes[node].trunk[step]);
            Add(Exit(node, step), entry, colour, thickness);
            Add(entry, Exit(node, step + 1), colour, thickness);
        }
    }

    // Adds the last piece of an edge, which leads from the trunk to the target.
    void AddBranch(const FrameGraph::Edge& edge, Colour colour, float thickness) {
        const GraphLayout::Node& target = m_nodes[edge.to];
        Add(Exit(edge.from, ColumnsOnTrunk(edge)),
            m_projection.At(static_cast<float>(target.column) + kNodeMargin.x, target.y), colour, thickness);
    }

    void AddWhole(const FrameGraph::Edge& edge, Colour colour, float thickness) {
        AddTrunk(edge.from, ColumnsOnTrunk(edge), colour, thickness);
        AddBranch(edge, colour, thickness);
    }

    // Moves what has been added to the layer.
    void Flush(Layer& layer) {
        // A trunk adds its lines in pairs, so an even stride would drop all of one kind.
        const size_t stride = (m_lines.size() / kMostGraphLines + 1) | 1;
        const bool curves = m_lines.size() <= kMostGraphLines / 10;
        for (size_t index = 0; index < m_lines.size(); index += stride) {
            Layer::Line line = m_lines[index];
            line.curved = curves && std::abs(line.from.y - line.to.y) > 1;
            layer.lines.push_back(line);
        }
        m_lines.clear();
    }

private:
    size_t ColumnsOnTrunk(const FrameGraph::Edge& edge) const {
        return m_nodes[edge.from].trunk.empty() ? 0 : m_nodes[edge.to].column - m_nodes[edge.from].column - 1;
    }

    // Where a node's edges are after crossing that many columns.
    Point Exit(uint32_t index, size_t columns) const {
        const GraphLayout::Node& node = m_nodes[index];
        return m_projection.At(static_cast<float>(node.column + columns + 1) - kNodeMargin.x,
                               columns == 0 ? node.y : node.trunk[columns - 1]);
    }

    void Add(Point from, Point to, Colour colour, float thickness) {
        if (!Overlaps({from.x, std::min(from.y, to.y), to.x, std::max(from.y, to.y)}, m_projection.area)) return;
        Layer::Line* last = m_lines.empty() ? nullptr : &m_lines.back();
        const bool continues =
            last != nullptr && last->to.x == from.x && last->to.y == from.y && last->colour == colour;
        if (continues && std::abs(last->from.y - from.y) < 0.5F && std::abs(last->from.y - to.y) < 0.5F) {
            last->to = to;
        } else {
            m_lines.push_back({from, to, colour, thickness});
        }
    }

    const std::vector<GraphLayout::Node>& m_nodes;
    const GraphProjection& m_projection;
    std::vector<Layer::Line> m_lines;
};

void DrawGraphEdges(const FrameGraph& graph, uint32_t selected, const GraphProjection& projection, Layer& layer) {
    constexpr Colour kPlain = Faded(colours::kQuietText, 0.75F);
    constexpr Colour kByKind[] = {kPlain, Faded(colours::kFamily, 0.75F), Faded(colours::kActive, 0.75F)};
    EdgeDrawing drawing(graph, projection);
    for (uint32_t node = 0; node < graph.nodes.size(); ++node) {
        drawing.AddTrunk(node, graph.layout.nodes[node].trunk.size(), kPlain, 1);
    }
    for (const FrameGraph::Edge& edge : graph.edges)
        drawing.AddBranch(edge, kByKind[static_cast<size_t>(edge.kind)], 1);
    drawing.Flush(layer);

    const float bold = projection.em / 7;
    for (const FrameGraph::Edge& edge : graph.edges) {
        if (edge.to == selected || edge.from == selected) {
            drawing.AddWhole(edge, edge.to == selected ? colours::kPrerequisite : colours::kDependent, bold);
        } else if (edge.isCritical) {
            drawing.AddWhole(edge, colours::kCriticalPath, bold);
        }
    }
    drawing.Flush(layer);
}

// Writes the name, the time and the slack, or as many of those as fit.
void LabelGraphNode(const FrameGraph& graph, const FrameGraph::Node& node, Rect rect, float em, Layer& layer) {
    rect = {rect.left + em / 5, rect.top, rect.right - em / 5, rect.bottom};
    const auto room = static_cast<size_t>(rect.Height() / (em * 0.95F));
    if (room == 0 || rect.Width() < em * 2) return;
    std::vector<std::string_view> lines{graph.extent.run->LabelOf(node.job)};
    const auto fits = [&](const std::string& text) { return WidthOfFigures(text, em) * 0.92F <= rect.Width(); };
    const std::string time = FormatDuration(node.timeNs);
    std::string slack = node.slackNs == 0 ? "" : FormatChange(node.slackNs);
    const std::string both = slack.empty() ? time : time + "  " + slack;
    if (fits(both)) {
        lines.push_back(layer.Keep(both));
    } else if (fits(time)) {
        lines.push_back(layer.Keep(time));
        if (!fits(slack)) std::erase(slack, ' ');
        if (!slack.empty() && fits(slack)) lines.push_back(layer.Keep(slack));
    }
    lines.resize(std::min(lines.size(), room));
    float top = rect.MiddleY() - em * 0.95F * static_cast<float>(lines.size()) / 2;
    for (const std::string_view line : lines) {
        layer.labels.push_back({{rect.left, top, rect.right, top + em * 0.95F}, line, colours::kInk, Align::Centre});
        top += em * 0.95F;
    }
}

}  // namespace

GraphProjection::GraphProjection(const GraphLayout& layout, GraphCamera camera, Rect whole, float fontHeight)
    : area(whole), em(fontHeight), m_layout(layout) {
    const Point size{std::max(static_cast<float>(layout.columns), 1.0F), std::max(layout.rows, 1.0F)};
    const Point largest{em * kWidestColumnEms, em * kTallestRowEms};
    const Point fitting{area.Width() / size.x, area.Height() / size.y};
    m_camera.zoom = std::clamp(camera.zoom, 1.0F, std::max({largest.x / fitting.x, largest.y / fitting.y, 1.0F}));
    m_pixelsEach = {std::min(fitting.x * m_camera.zoom, largest.x), std::min(fitting.y * m_camera.zoom, largest.y)};
    const auto within = [](float centre, float inView, float all) {
        return inView >= all ? all / 2 : std::clamp(centre, inView / 2, all - inView / 2);
    };
    m_camera.centre = {within(camera.centre.x, area.Width() / m_pixelsEach.x, size.x),
                       within(camera.centre.y, area.Height() / m_pixelsEach.y, size.y)};
}

Point GraphProjection::At(float column, float row) const {
    return {(area.left + area.right) / 2 + (column - m_camera.centre.x) * m_pixelsEach.x,
            area.MiddleY() + (row - m_camera.centre.y) * m_pixelsEach.y};
}

Rect GraphProjection::NodeRect(uint32_t node) const {
    const auto column = static_cast<float>(m_layout.nodes[node].column);
    const float row = m_layout.nodes[node].y;
    const Point low = At(column + kNodeMargin.x, row - 0.5F + kNodeMargin.y);
    const Point high = At(column + 1 - kNodeMargin.x, row + 0.5F - kNodeMargin.y);
    return {std::floor(low.x), std::floor(low.y), std::max(std::floor(high.x), std::floor(low.x) + 1),
            std::max(std::floor(high.y), std::floor(low.y) + 1)};
}

uint32_t GraphProjection::NodeAt(Point point) const {
    for (uint32_t node = 0; node < m_layout.nodes.size(); ++node) {
        if (NodeRect(node).Contains(point)) return node;
    }
    return kNone;
}

GraphCamera GraphProjection::Zoomed(float factor, Point about) const {
    const GraphProjection zoomed(m_layout, {m_camera.zoom * factor, m_camera.centre}, area, em);
    const Point offset{about.x - (area.left + area.right) / 2, about.y - area.MiddleY()};
    return {zoomed.m_camera.zoom,
            {m_camera.centre.x + offset.x / m_pixelsEach.x - offset.x / zoomed.m_pixelsEach.x,
             m_camera.centre.y + offset.y / m_pixelsEach.y - offset.y / zoomed.m_pixelsEach.y}};
}

GraphCamera GraphProjection::Panned(Point byPixels) const {
    return {m_camera.zoom,
            {m_camera.centre.x - byPixels.x / m_pixelsEach.x, m_camera.centre.y - byPixels.y / m_pixelsEach.y}};
}

GraphCamera GraphProjection::Showing(uint32_t node) const {
    const Rect rect = NodeRect(node);
    if (area.Contains({rect.left, rect.top}) && area.Contains({rect.right - 1, rect.bottom - 1})) return m_camera;
    return {m_camera.zoom, {static_cast<float>(m_layout.nodes[node].column) + 0.5F, m_layout.nodes[node].y}};
}

uint32_t SelectedNode(const View& view) {
    return view.graph && view.Selected().side == 0 ? view.graph->NodeOf(view.Selected().job) : kNone;
}

GraphPicture DrawGraph(const View& view, const GraphProjection& projection) {
    const FrameGraph& graph = *view.graph;
    const Run& run = *graph.extent.run;
    const uint32_t selected = SelectedNode(view);
    GraphPicture picture;
    picture.edges.clip = picture.nodes.clip = projection.area;
    picture.edges.boxes.push_back({projection.area, colours::kCanvas});
    DrawGraphEdges(graph, selected, projection, picture.edges);

    const auto outline = [&](Rect rect, Colour colour) {
        const float thickness = rect.Height() < projection.em / 2 ? 1 : std::round(projection.em / 7);
        picture.nodes.Outline(
            {rect.left - thickness, rect.top - thickness, rect.right + thickness, rect.bottom + thickness}, colour,
            thickness);
    };
    for (uint32_t index = 0; index < graph.nodes.size(); ++index) {
        const FrameGraph::Node& node = graph.nodes[index];
        const Rect rect = projection.NodeRect(index);
        if (!Overlaps(rect, projection.area)) continue;
        const Job& job = run.trace.jobs[node.job];
        const Colour colour = SliceColour(view.sides[0], view.colouring, job.name, run.states[job.firstSlice]);
        // A loop looks like a pile of cards.
        const float shift = std::min(std::round(projection.em / 4), std::floor(rect.Height() / 8));
        if ((node.chunks > 0 || node.jobs > 1) && shift > 0) {
            picture.nodes.boxes.push_back(
                {{rect.left + shift, rect.top + shift, rect.right + shift, rect.bottom + shift}, Faded(colour, 0.5F)});
        }
        picture.nodes.boxes.push_back({rect, colour});
        if (node.isCritical) outline(rect, colours::kCriticalPath);
        LabelGraphNode(graph, node, rect, projection.em, picture.nodes);
    }
    if (selected != kNone) outline(projection.NodeRect(selected), colours::kWhite);
    return picture;
}

}  // namespace chika::viewer
