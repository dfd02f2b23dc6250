#include "panels/graph_panel.hpp"

#include "model/text.hpp"
#include "panels/tips.hpp"
#include "panels/widgets.hpp"

namespace chika::viewer {
namespace {

void ShowGraphHeader(Workspace& workspace) {
    const FrameGraph& graph = *workspace.view.graph;
    if (ImGui::SmallButton("Save as DOT")) workspace.SaveGraph();
    Hint("Writes the graph for Graphviz, in the current folder (Ctrl+E)");
    ImGui::SameLine();
    Text(FormatCount(graph.jobCount, "job") + " in " + graph.Title());
    for (const auto& [colour, meaning] :
         {std::pair(colours::kCriticalPath, "critical path"), std::pair(colours::kQuietText, "dependency"),
          std::pair(colours::kFamily, "scheduled it"), std::pair(colours::kActive, "after a wait")}) {
        ImGui::SameLine(0, Em());
        Swatch(colour);
        Text(meaning, colours::kQuietText);
    }
    ImGui::SameLine(0, Em());
    FittedText("+ is slack", colours::kQuietText);
    Hint("Slack is how much longer a job could take, with enough threads, before the critical path would end later.");
}

}  // namespace

void GraphPanel::FollowPointer(View& view, const GraphProjection& projection) {
    const ImGuiIO& io = ImGui::GetIO();
    const Point at{io.MousePos.x, io.MousePos.y};
    // A quick drag moves the pointer and releases the button within one frame.
    if ((ImGui::IsItemActive() && !ImGui::IsItemActivated()) || ImGui::IsItemDeactivated())
        m_camera = projection.Panned({io.MouseDelta.x, io.MouseDelta.y});
    if (!ImGui::IsItemHovered()) return;
    if (io.MouseWheel != 0) m_camera = projection.Zoomed(std::pow(1.3F, io.MouseWheel), at);
    const uint32_t node = projection.NodeAt(at);
    if (node != kNone && !ImGui::IsItemActive()) ShowGraphNodeTip(*view.graph, node);
    const bool wasDragged = std::hypot(at.x - io.MouseClickedPos[0].x, at.y - io.MouseClickedPos[0].y) > Em() / 4;
    if (!ImGui::IsItemDeactivated() || !ImGui::IsMouseReleased(0) || wasDragged) return;
    if (node == kNone) return view.Deselect();
    view.SelectJob(0, view.graph->nodes[node].job);
    view.RevealSelection();
}

void GraphPanel::Draw(Workspace& workspace) {
    View& view = workspace.view;
    if (view.follows) return Text("Press P to pause, and the graph is drawn.", colours::kQuietText);
    if (!view.graph) return Text("Laying out the graph...", colours::kQuietText);
    const FrameGraph& graph = *view.graph;
    if (graph.jobCount == 0) return Text("No job runs in " + graph.Title() + '.', colours::kQuietText);
    if (graph.nodes.empty()) {
        return WrappedText("There are " + FormatCount(graph.jobCount, "job") + " in " + graph.Title() +
                           ", and a graph can show " + FormatCount(FrameGraph::kMostJobs) +
                           ". Drag across the timeline to choose a shorter range.");
    }
    ShowGraphHeader(workspace);
    const Rect area = Reserve("graph", ImGui::GetContentRegionAvail().y);
    FollowPointer(view, {graph.layout, m_camera, area, Em()});
    if (const uint32_t node = SelectedNode(view); std::exchange(m_selected, node) != node && node != kNone) {
        m_camera = GraphProjection(graph.layout, m_camera, area, Em()).Showing(node);
    }
    const GraphProjection projection(graph.layout, m_camera, area, Em());
    const GraphPicture picture = DrawGraph(view, projection);
    Paint(picture.edges);
    Paint(picture.nodes);
    m_lastNodeRect = projection.NodeRect(static_cast<uint32_t>(graph.nodes.size() - 1));
}

}  // namespace chika::viewer
