#include "window/test_state.hpp"

#include <sstream>

namespace chika::viewer {
namespace {

void DescribeTimeline(const View& view, const TimelinePanel::Drawn& drawn, std::ostream& line) {
    line << " from=" << std::llround(view.axis.Shown().startNs) << " to=" << std::llround(view.axis.Shown().endNs)
         << " left=" << std::lround(drawn.plot.left) << " right=" << std::lround(drawn.plot.right)
         << " bottom=" << std::lround(drawn.plot.bottom) << " rulerY=" << std::lround(drawn.plot.top - 8)
         << " rowY=" << std::lround(drawn.firstRowY) << " lastRowY=" << std::lround(drawn.lastRowY)
         << " stripY=" << std::lround(drawn.captureStripY) << " labels=" << drawn.labels << " lines=" << drawn.lines
         << " lanes=" << drawn.lanesInView << " shrunk=" << drawn.shrunkLanes << " hidden=" << view.HiddenLaneCount()
         << " scroll=" << std::lround(view.scrollY) << " range=" << (view.Range() ? view.Range()->DurationNs() : 0)
         << " frame=" << (view.Frame() ? static_cast<int64_t>(view.sides[0].run->frameNumbers[*view.Frame()]) : -1)
         << " playing=" << view.playback.IsPlaying() << " playhead=" << view.playback.NowNs();
}

void DescribeTabs(const Workspace& workspace, Rect node, std::ostream& line) {
    const View& view = workspace.view;
    const std::vector<HeldBy> heldBy =
        view.sides[0].findings ? view.sides[0].findings->figures.heldBy : std::vector<HeldBy>();
    const bool hasRun = workspace.scenario && !workspace.scenario->results.empty();
    std::string settings = hasRun ? workspace.scenario->results.back().settings : "";
    std::erase(settings, ' ');
    line << " tab=" << static_cast<int>(view.tab) + 1 << " names=" << (view.names ? view.names->size() : 0)
         << " heldBy=" << (heldBy.empty() ? "" : heldBy[0].name.substr(0, heldBy[0].name.find(' ')))
         << " nodes=" << (view.graph ? view.graph->nodes.size() : 0)
         << " nodeX=" << std::lround((node.left + node.right) / 2) << " nodeY=" << std::lround(node.MiddleY())
         << " simulated=" << view.ShowsSimulation() << " threads=" << (view.whatIf ? view.whatIf->threads : 0)
         << " changes=" << (view.whatIf ? view.whatIf->speedups.size() + view.whatIf->without.size() : 0)
         << " predicted=" << (view.simulation ? view.simulation->predictedNs : 0)
         << " source=" << (view.source ? view.source->lines.size() : 0) << " running=" << workspace.IsRunningScenario()
         << " results=" << (hasRun ? workspace.scenario->results.size() : 0) << " settings=" << settings
         << " engine=" << (workspace.scenario ? workspace.scenario->settings.engine : 0);
}

}  // namespace

std::string DescribeState(const Workspace& workspace, const Screen& screen) {
    const View& view = workspace.view;
    const Selection& selection = view.Selected();
    std::ostringstream line;
    line << "runs=" << view.SideCount()
         << " selected=" << (selection.job == kNone ? "" : view.sides[selection.side].run->LabelOf(selection.job))
         << " matches=" << view.MatchCount() << " typing=" << screen.TakesText() << " menu=" << screen.HasOpenMenu()
         << " failed=" << !workspace.error.empty() << " follows=" << view.follows
         << " saved=" << !workspace.notice.empty();
    DescribeTimeline(view, screen.Timeline(), line);
    DescribeTabs(workspace, screen.Graph().LastNodeRect(), line);
    return line.str();
}

}  // namespace chika::viewer
