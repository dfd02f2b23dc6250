#include "draw/palette.hpp"
#include "draw/parts.hpp"

namespace chika::viewer {
namespace {

// Slices narrower than this are merged with their neighbours.
constexpr double kFinestPixels = 3;

struct RowStyle {
    float opacity = 1;
    bool labelled = true;
    bool underlined = false;
    double finestPixels = kFinestPixels;
};

class RowDrawing {
public:
    RowDrawing(const View& view, const Layout& layout, const Band& lane, uint32_t depth, RowStyle style, Layer& layer)
        : m_side(view.sides[lane.side]),
          m_sideIndex(lane.side),
          m_colouring(view.colouring),
          m_layout(layout),
          m_row(layout.RowRect(lane, depth)),
          m_style(style),
          m_liesOverWaits(lane.isShrunk && depth > 0),
          m_labelsWaits(!ShowsJobsOverWaits(*m_side.run, lane)),
          m_layer(layer) {
        m_style.labelled =
            style.labelled && (depth < lane.fullRows || lane.isShrunk) && m_row.Height() >= layout.em * kLowestTextEms;
    }

    void Draw(const Row& row) {
        if (m_row.Height() <= 0 || m_row.top > m_layout.plot.bottom) return;
        const auto finestNs = static_cast<int64_t>(m_layout.nsPerPixel * m_style.finestPixels);
        Cluster pending;
        row.tree.Walk(m_layout.ShownOf(m_sideIndex), finestNs, [&](const Cluster& cluster) {
            if (pending.count != 0 && cluster.endNs - pending.startNs <= finestNs) {
                pending.Append(cluster);
            } else {
                if (pending.count != 0) Add(pending);
                pending = cluster;
            }
            return true;
        });
        if (pending.count != 0) Add(pending);
        EndMerged();
    }

private:
    // A line through merged slices tells them from one long one.
    void EndMerged() {
        const Rect merged = std::exchange(m_merged, {});
        if (merged.Width() < m_layout.em / 2 || m_row.Height() < m_layout.em) return;
        const float y = std::floor(m_row.MiddleY());
        m_layer.boxes.push_back({{merged.left, y, merged.right, y + 1}, Faded(colours::kInk, 0.55F * m_style.opacity)});
    }
    void Add(const Cluster& cluster) {
        if (m_liesOverWaits && !IsJobInWait(m_side.run->trace, cluster.slice)) return;
        const float em = m_layout.em;
        Rect rect = m_row;
        rect.left =
            static_cast<float>(static_cast<int>(std::max(m_layout.X(m_sideIndex, cluster.startNs), m_row.left - 2)));
        rect.right =
            static_cast<float>(static_cast<int>(std::min(m_layout.X(m_sideIndex, cluster.endNs), m_row.right + 2)));
        const bool alarm = cluster.state >= SliceState::Cancelled;
        // A pixel between neighbours shows where one ends.
        if (cluster.count == 1 && rect.Width() >= 3) rect.right -= 1;
        rect.left = std::max(rect.left, m_paintedUntil);
        rect.right = std::max(rect.right, rect.left + (alarm ? 2.0F : 1.0F));
        if (alarm) m_paintedUntil = std::min(rect.right, m_layout.X(m_sideIndex, cluster.endNs) + 2);

        const bool isMerged = cluster.count > 1 || rect.Width() < 2;
        if (!isMerged || rect.left > m_merged.right + 1) EndMerged();
        if (isMerged) m_merged = {m_merged.right == 0 ? rect.left : m_merged.left, rect.top, rect.right, rect.bottom};

        const bool sparse = !alarm && cluster.coveredNs * 2 < static_cast<float>(cluster.endNs - cluster.startNs);
        const Colour solid = SliceColour(m_side, m_colouring, cluster.name, cluster.state);
        const Colour colour = Faded(solid, m_style.opacity * (sparse ? 0.6F : 1.0F));
        Layer::Box* last = m_layer.boxes.empty() ? nullptr : &m_layer.boxes.back();
        if (last != nullptr && last->colour == colour && last->rect.top == rect.top && last->rect.right >= rect.left) {
            last->rect.right = std::max(last->rect.right, rect.right);
        } else {
            m_layer.boxes.push_back({rect, colour});
        }
        if (m_style.underlined)
            m_layer.Outline(rect, colours::kCriticalPath, std::min({std::round(em / 8), rect.Width(), rect.Height()}));
        if (m_style.labelled && cluster.count == 1 && rect.Width() >= em * 1.8F) AddLabel(cluster, rect);
    }

    void AddLabel(const Cluster& cluster, Rect rect) {
        const Run& run = *m_side.run;
        const float margin = std::round(m_layout.em * 0.25F);
        rect.left = std::max(rect.left, m_row.left) + margin;
        rect.right = std::min(rect.right, m_row.right) - 1;
        std::string_view text = run.labels[cluster.name];
        Colour colour = m_style.opacity < 1 ? colours::kText : colours::kInk;
        if (cluster.state == SliceState::Wait || cluster.state == SliceState::Sleep) {
            if (rect.Width() < m_layout.em * 3.4F || !m_labelsWaits) return;
            const JobIndex awaited = run.trace.slices[cluster.slice].job;
            text = cluster.state == SliceState::Sleep ? "asleep" : "wait";
            if (cluster.state == SliceState::Wait && awaited != kNone && rect.Width() > m_layout.em * 6) {
                text = m_layer.Keep(std::string("wait for ").append(run.LabelOf(awaited)));
            }
            colour = Faded(colours::kText, 0.7F);
        }
        if (cluster.state == SliceState::LockWait) text = m_layer.Keep(std::string("wait for the lock ").append(text));
        if (cluster.state == SliceState::LockWait || cluster.state == SliceState::Summary) colour = colours::kText;
        m_layer.labels.push_back({rect, text, Faded(colour, m_style.opacity < 1 ? 0.55F : 1.0F)});
    }

    const Side& m_side;
    size_t m_sideIndex;
    Colouring m_colouring;
    const Layout& m_layout;
    Rect m_row;
    RowStyle m_style;
    bool m_liesOverWaits;
    bool m_labelsWaits;
    Layer& m_layer;
    Rect m_merged;                 // the merged slices just drawn
    float m_paintedUntil = -1e9F;  // by a failure or a cancellation, which the next slice must not cover
};

constexpr Colour kMarkColours[] = {colours::kSteal, colours::kNote, colours::kCancelled, colours::kFailed,
                                   colours::kRace};

void AddMark(const Layout& layout, const Band& lane, const Mark& mark, bool alone, Layer& layer) {
    const float x = layout.X(lane.side, mark.startNs);
    const float tip = lane.top + lane.markHeight;
    const float size = lane.markHeight - (mark.kind == Mark::Stolen ? 3.0F : 1.0F);
    const Colour colour = kMarkColours[mark.kind];
    if (mark.kind == Mark::Raced) layer.boxes.push_back({{x - 1, tip, x + 1, lane.bottom - 2}, colour});
    if (mark.kind == Mark::Stolen && !alone) {
        const float right = std::max(layout.X(lane.side, mark.endNs), x + 2);
        layer.boxes.push_back({{x - 1, tip - size + 1, right, tip - 2}, Faded(colour, 0.8F)});
    } else {
        layer.triangles.push_back({{x - size * 0.7F, tip - size}, {x + size * 0.7F, tip - size}, {x, tip}, colour});
    }
}

// A low lane has no room above it. So only the serious marks are drawn, across the lane.
void DrawSeriousMarks(const Run& run, const Layout& layout, const Band& lane, Layer& layer) {
    const auto finestNs = static_cast<int64_t>(layout.nsPerPixel * 2);
    const auto suffices = [&](const Mark& mark) {
        return mark.kind < Mark::Cancelled || mark.endNs - mark.startNs <= finestNs;
    };
    run.marks[lane.thread].WalkUntil(layout.ShownOf(lane.side), suffices, [&](const Mark& mark) {
        if (mark.kind < Mark::Cancelled) return true;
        layer.boxes.push_back(
            {{layout.X(lane.side, mark.startNs) - 1, lane.top, layout.X(lane.side, mark.endNs) + 2, lane.bottom},
             kMarkColours[mark.kind]});
        return true;
    });
}

void DrawMarks(const Run& run, const Layout& layout, const Band& lane, Layer& layer) {
    if (lane.markHeight == 0) return DrawSeriousMarks(run, layout, lane, layer);
    const auto finestNs = static_cast<int64_t>(layout.nsPerPixel * lane.markHeight);
    std::optional<Mark> pending;
    const auto flush = [&] {
        if (pending) AddMark(layout, lane, *pending, pending->count == 1, layer);
    };
    run.marks[lane.thread].Walk(layout.ShownOf(lane.side), finestNs, [&](const Mark& mark) {
        if (pending && mark.startNs - pending->startNs <= finestNs) {
            pending->Append(mark);
        } else {
            flush();
            pending = mark;
        }
        return true;
    });
    flush();
}

}  // namespace

void DrawLane(const View& view, const Layout& layout, const Band& lane, TimelinePicture& picture) {
    const Side& side = view.sides[lane.side];
    const Highlight* path = view.showsCriticalPath && side.findings ? &side.findings->path : nullptr;
    const Highlight* matches = view.search.empty() ? nullptr : side.matches.get();
    const auto draw = [&](const SliceRows& rows, RowStyle style, Layer& layer) {
        const size_t depths = ShowsJobsOverWaits(*side.run, lane)
                                  ? 2
                                  : std::min<size_t>(rows[lane.thread].size(), lane.fullRows + lane.thinRows);
        for (uint32_t depth = 0; depth < depths; ++depth) {
            RowDrawing(view, layout, lane, depth, style, layer).Draw(rows[lane.thread][depth]);
        }
    };
    // What is dimmed needs less detail, which pays for drawing the highlights over it.
    constexpr RowStyle kDimmed{.opacity = 0.28F, .finestPixels = kFinestPixels * 3};
    // Many more lanes are in view when they are low. Less detail in each keeps the cost of a picture the same.
    const RowStyle plain{.finestPixels = kFinestPixels * std::clamp(layout.em / lane.rowHeight, 1.0F, 3.0F)};
    draw(side.run->rows, path != nullptr || matches != nullptr ? kDimmed : plain, picture.slices);
    if (matches != nullptr) draw(matches->rows, {}, picture.highlights);
    // While a search lights its matches, the path keeps only its outline.
    if (path != nullptr) {
        const bool alone = matches == nullptr;
        draw(path->rows, {.opacity = alone ? 1.0F : 0.0F, .labelled = alone, .underlined = true}, picture.highlights);
    }
    DrawMarks(*side.run, layout, lane, picture.slices);
}

}  // namespace chika::viewer
