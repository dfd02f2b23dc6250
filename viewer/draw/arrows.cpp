#include <unordered_set>

#include "draw/palette.hpp"
#include "draw/parts.hpp"

namespace chika::viewer {
namespace {

// A longer list is sampled evenly: more arrows than this are a solid fan anyway.
constexpr size_t kMostArrowsOfAKind = 1000;

// Arrows of one colour. Those that would fall on the same pixels are drawn once.
class ArrowGroup {
public:
    ArrowGroup(const View& view, const Layout& layout, size_t side, Colour colour, Layer& layer)
        : m_trace(view.sides[side].run->trace), m_layout(layout), m_side(side), m_colour(colour), m_layer(layer) {}

    // Adds an arrow from the end of one slice to the start of another. If the second starts while the first still runs,
    // the arrow leaves the first at that time.
    void Add(SliceIndex from, SliceIndex to, int64_t leavesNs = INT64_MAX) {
        if (from == kNone || to == kNone) return;
        const Slice& source = m_trace.slices[from];
        const Slice& target = m_trace.slices[to];
        leavesNs = std::clamp(std::min(leavesNs, target.startNs), source.startNs, source.endNs);
        const Rect& plot = m_layout.plot;
        Point tail{m_layout.X(m_side, leavesNs), m_layout.SliceRect(m_side, source).MiddleY()};
        const Rect end = m_layout.SliceRect(m_side, target);
        Point head{end.left, end.MiddleY()};
        if (std::max(tail.x, head.x) < plot.left || std::min(tail.x, head.x) > plot.right) return;
        if (std::max(tail.y, head.y) < plot.top || std::min(tail.y, head.y) > plot.bottom) return;
        uint64_t key = 0;
        for (Point* point : {&tail, &head}) {
            point->x = std::clamp(point->x, plot.left - m_layout.em * 4, plot.right + m_layout.em * 4);
            key = key << 32 | (static_cast<int64_t>(point->x / 4) & 0xFFFF) << 16 |
                  (static_cast<int64_t>(point->y) & 0xFFFF);
        }
        if (m_taken.insert(key).second) m_arrows.emplace_back(tail, head);
    }

    template <class AddOne>
    void AddEach(std::span<const JobIndex> jobs, AddOne addOne) {
        const size_t stride = (jobs.size() + kMostArrowsOfAKind - 1) / kMostArrowsOfAKind;
        for (size_t index = 0; index < jobs.size(); index += stride) addOne(m_trace.jobs[jobs[index]]);
    }

    // A few are bold and curved; many are thin, straight and faint.
    void Draw(bool bold) const {
        const bool few = m_arrows.size() <= 60;
        const float size = m_layout.em * (few && bold ? 0.42F : 0.3F);
        const float thickness = few && bold ? m_layout.em / 8 : 1;
        const Colour colour = Faded(m_colour, few ? 1.0F : 0.55F);
        Point lastHead{-1e9F, 0};
        for (const auto& [tail, head] : m_arrows) {
            const Point neck{head.x - size / 2, head.y};
            if (few) m_layer.lines.push_back({tail, neck, Faded(colours::kInk, 0.6F), thickness + 2, true});
            m_layer.lines.push_back({tail, neck, colour, thickness, m_arrows.size() <= 200});
            if (few) m_layer.dots.push_back({tail, size * 0.45F, colour});
            if (head.x == lastHead.x && head.y == lastHead.y) continue;
            lastHead = head;
            m_layer.triangles.push_back({{head.x - size, head.y - size * 0.75F},
                                         {head.x + size * 0.4F, head.y},
                                         {head.x - size, head.y + size * 0.75F},
                                         m_colour});
        }
    }

private:
    const Trace& m_trace;
    const Layout& m_layout;
    size_t m_side;
    Colour m_colour;
    Layer& m_layer;
    std::unordered_set<uint64_t> m_taken;
    std::vector<std::pair<Point, Point>> m_arrows;
};

// The slice of `maker` that was running when it scheduled `job`.
SliceIndex SchedulingSlice(const Trace& trace, JobIndex maker, const Job& job) {
    if (job.submitThread != kNone && job.submitNs != kNoTime) {
        for (SliceIndex at = trace.SliceAt(job.submitThread, job.submitNs); at != kNone;
             at = trace.slices[at].enclosing) {
            if (trace.slices[at].kind == SliceKind::Job && trace.slices[at].job == maker) return at;
        }
    }
    return trace.jobs[maker].firstSlice;
}

void DrawSelectedArrows(const View& view, const Layout& layout, Layer& layer) {
    const auto& [side, slice, index] = view.Selected();
    if (slice == kNone) return;
    const Trace& trace = view.sides[side].run->trace;
    ArrowGroup before(view, layout, side, colours::kPrerequisite, layer);
    if (index == kNone) {
        const JobIndex awaited = trace.slices[slice].job;
        if (awaited != kNone) before.Add(slice, trace.jobs[awaited].firstSlice);
        return before.Draw(true);
    }
    const Job& job = trace.jobs[index];
    const auto submitted = [](const Job& each) { return each.submitNs == kNoTime ? INT64_MAX : each.submitNs; };
    ArrowGroup family(view, layout, side, colours::kFamily, layer);
    for (const JobIndex maker : {job.parent, job.scheduledBy}) {
        if (maker != kNone) family.Add(SchedulingSlice(trace, maker, job), job.firstSlice, submitted(job));
    }
    family.AddEach(trace.children[index], [&, parent = index](const Job& child) {
        family.Add(SchedulingSlice(trace, parent, child), child.firstSlice, submitted(child));
    });
    family.Draw(true);
    before.AddEach(trace.prerequisites[index], [&](const Job& each) { before.Add(each.lastSlice, job.firstSlice); });
    before.Draw(true);
    ArrowGroup after(view, layout, side, colours::kDependent, layer);
    after.AddEach(trace.dependents[index], [&](const Job& each) { after.Add(job.lastSlice, each.firstSlice); });
    after.Draw(true);
}

// Draws the arrows into each job in view that is wide enough to tell from its neighbours.
void DrawAllArrows(const View& view, const Layout& layout, size_t side, Layer& layer) {
    const Run& run = *view.sides[side].run;
    const auto finestNs = static_cast<int64_t>(layout.nsPerPixel * 3);
    std::vector<JobIndex> jobs;
    for (const Band& lane : layout.bands) {
        if (lane.kind != Band::Lane || lane.side != side || !layout.IsVisible(lane)) continue;
        const std::vector<Row>& rows = run.rows[lane.thread];
        for (size_t depth = 0; depth < std::min<size_t>(rows.size(), lane.fullRows); ++depth) {
            if (rows[depth].longestNs <= finestNs) break;
            rows[depth].tree.Walk(layout.ShownOf(side), finestNs, [&](const Cluster& cluster) {
                const bool distinct =
                    cluster.endNs - cluster.startNs > finestNs || cluster.state >= SliceState::Cancelled;
                if (distinct && run.trace.slices[cluster.slice].kind == SliceKind::Job) {
                    jobs.push_back(run.trace.slices[cluster.slice].job);
                }
                return true;
            });
        }
    }
    ArrowGroup arrows(view, layout, side, colours::kText, layer);
    const size_t stride = jobs.size() / kMostArrowsOfAKind + 1;
    const size_t share = std::max<size_t>(kMostArrowsOfAKind / std::max<size_t>(jobs.size(), 1), 2);
    for (size_t place = 0; place < jobs.size(); place += stride) {
        const std::span<const JobIndex> prerequisites = run.trace.prerequisites[jobs[place]];
        for (size_t each = 0; each < prerequisites.size(); each += (prerequisites.size() + share - 1) / share) {
            arrows.Add(run.trace.jobs[prerequisites[each]].lastSlice, run.trace.jobs[jobs[place]].firstSlice);
        }
    }
    arrows.Draw(false);
}

void DrawPathArrows(const View& view, const Layout& layout, size_t side, Layer& layer) {
    const Trace& trace = view.sides[side].run->trace;
    const std::vector<SliceIndex>& steps = view.sides[side].findings->path.inOrder;
    const auto startOf = [&](SliceIndex slice) { return trace.slices[slice].startNs; };
    const TimeRange shown = layout.ShownOf(side);
    const auto spacingNs = static_cast<int64_t>(layout.nsPerPixel * layout.em);
    ArrowGroup arrows(view, layout, side, colours::kCriticalPath, layer);
    for (auto step = std::ranges::lower_bound(steps, shown.startNs, {}, startOf); step != steps.end();) {
        if (step != steps.begin()) arrows.Add(step[-1], *step);
        if (startOf(*step) > shown.endNs) break;
        step = std::ranges::lower_bound(step + 1, steps.end(), startOf(*step) + spacingNs, {}, startOf);
    }
    arrows.Draw(false);
}

}  // namespace

void DrawArrows(const View& view, const Layout& layout, Layer& layer) {
    for (size_t side = 0; side < view.SideCount(); ++side) {
        if (view.showsAllArrows) DrawAllArrows(view, layout, side, layer);
        if (view.showsCriticalPath && view.sides[side].findings) DrawPathArrows(view, layout, side, layer);
    }
    DrawSelectedArrows(view, layout, layer);
}

// A steal takes no time, so its flight lasts half a second of the playback, at whatever speed.
void DrawStealsInFlight(const View& view, const Layout& layout, Layer& layer) {
    constexpr size_t kMostInFlight = 24;
    const double flightNs = view.playback.NsPerSecond() / 2;
    for (size_t side = 0; side < view.SideCount(); ++side) {
        const Trace& trace = view.sides[side].run->trace;
        const double nowNs = view.playback.PositionNs() - static_cast<double>(view.sides[side].offsetNs);
        auto steal = std::ranges::upper_bound(trace.steals, view.playback.NowNs() - view.sides[side].offsetNs, {},
                                              &Steal::timeNs);
        for (size_t count = 0; count < kMostInFlight && steal != trace.steals.begin(); ++count) {
            --steal;
            const auto progress = static_cast<float>((nowNs - static_cast<double>(steal->timeNs)) / flightNs);
            if (progress > 1) break;
            const Band* victim = layout.LaneOf(side, steal->victim);
            const Band* thief = layout.LaneOf(side, steal->thief);
            if (victim == nullptr || thief == nullptr) continue;
            const Point from{layout.X(side, steal->timeNs), layout.RowRect(*victim, 0).MiddleY()};
            const Point at{from.x, std::lerp(from.y, layout.RowRect(*thief, 0).MiddleY(), progress)};
            layer.lines.push_back({from, at, colours::kSteal, layout.em / 8});
            layer.dots.push_back({at, layout.em * 0.42F, colours::kInk});
            layer.dots.push_back({at, layout.em * 0.32F, colours::kSteal});
        }
    }
}

}  // namespace chika::viewer
