#include "draw/pick.hpp"

#include <functional>

namespace chika::viewer {
namespace {

// Merges all nodes that touch the range and are `wanted` into one.
template <class Tree, class Wanted>
std::optional<typename Tree::Node> Gather(const Tree& tree, TimeRange range, Wanted wanted) {
    using Node = typename Tree::Node;
    std::optional<Node> all;
    const auto isWithin = [&](const Node& node) { return range.Contains(node.startNs) && range.Contains(node.endNs); };
    tree.WalkUntil(range, isWithin, [&](const Node& node) {
        if (!wanted(node)) return true;
        if (all) {
            all->Append(node);
        } else {
            all = node;
        }
        return true;
    });
    return all;
}

// A wide slice is picked only if the pointer is on it. A narrow one is hard to hit, so it may be two pixels away.
std::optional<Cluster> PickInRow(const Row& row, const Layout& layout, size_t side, float x) {
    const int64_t timeNs = layout.TimesBetween(side, x, x).startNs;
    const TimeRange near = layout.TimesBetween(side, x - 2, x + 2);
    const auto isWide = [&](const Cluster& each) { return each.sliceNs >= layout.nsPerPixel * 3; };
    const std::optional<Cluster> narrow = Gather(row.tree, near, std::not_fn(isWide));
    if (narrow && narrow->state >= SliceState::Cancelled) return narrow;
    if (const std::optional<Cluster> under = Gather(row.tree, {timeNs + 1, timeNs}, isWide)) return under;
    return narrow ? narrow : Gather(row.tree, near, isWide);
}

void PickInLane(const Run& run, const Layout& layout, Point point, Picked& picked) {
    const Band& lane = *picked.band;
    if (point.y < lane.top + lane.markHeight) {
        const float reach = lane.markHeight;
        picked.marks = Gather(run.marks[lane.thread], layout.TimesBetween(lane.side, point.x - reach, point.x + reach),
                              [](const Mark&) { return true; });
        return;
    }
    const std::vector<Row>& rows = run.rows[lane.thread];
    if (ShowsJobsOverWaits(run, lane)) {
        picked.slices = PickInRow(rows[1], layout, lane.side, point.x);
        if (picked.slices && IsJobInWait(run.trace, picked.slices->slice)) return;
    }
    for (uint32_t depth = 0; depth < std::min<size_t>(rows.size(), lane.fullRows + lane.thinRows); ++depth) {
        if (point.y > layout.RowRect(lane, depth).bottom) continue;
        picked.slices = PickInRow(rows[depth], layout, lane.side, point.x);
        return;
    }
}

}  // namespace

Picked Pick(const View& view, const Layout& layout, Point point) {
    Picked picked;
    if (!layout.area.Contains(point)) return picked;
    picked.band = layout.BandAt(point.y);
    picked.inGutter = point.x < layout.plot.left;
    if (picked.band == nullptr || picked.inGutter) return picked;
    const Run& run = *view.sides[picked.band->side].run;
    const TimeRange near = layout.TimesBetween(picked.band->side, point.x - 1, point.x + 1);
    switch (picked.band->kind) {
        case Band::Title: break;
        case Band::Frames: {
            const auto frame = std::ranges::lower_bound(run.frames, near.startNs, {}, &TimeRange::endNs);
            if (frame != run.frames.end() && frame->startNs <= near.endNs) picked.frame = frame - run.frames.begin();
            break;
        }
        case Band::QueueDepth: picked.peak = run.state.QueueDepth().PeakIn(near); break;
        case Band::ActiveThreads: picked.peak = run.state.ActiveThreads().PeakIn(near); break;
        case Band::Track:
            picked.spans = Gather(run.tracks[picked.band->thread].spans, near, [](const Span&) { return true; });
            break;
        case Band::Plot: {
            const std::vector<PlotPoint>& points = run.trace.plots.at(run.plots[picked.band->thread].name);
            const auto after = std::ranges::upper_bound(points, near.endNs, {}, &PlotPoint::timeNs);
            if (after != points.begin()) picked.value = after[-1].value;
            break;
        }
        case Band::HeldBy:
            if (const auto& findings = view.sides[picked.band->side].findings) {
                const int64_t timeNs = near.startNs + near.DurationNs() / 2;
                const auto step = std::ranges::lower_bound(findings->chain, timeNs, {},
                                                           [](const HoldStep& each) { return each.range.endNs; });
                if (step != findings->chain.end() && step->range.Contains(timeNs)) picked.step = *step;
            }
            break;
        case Band::Lane: PickInLane(run, layout, point, picked); break;
    }
    return picked;
}

}  // namespace chika::viewer
