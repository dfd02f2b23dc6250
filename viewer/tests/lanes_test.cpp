// Many threads in little room.
#include "draw/palette.hpp"
#include "draw/pick.hpp"
#include "draw/timeline.hpp"
#include "samples.hpp"

namespace chika::viewer {
namespace {

// What a window of 1280x720 has for the timeline below its strips.
constexpr float kSmallHeight = 360;

size_t LanesInView(const Layout& layout) {
    return std::ranges::count_if(layout.bands,
                                 [&](const Band& band) { return band.kind == Band::Lane && layout.IsVisible(band); });
}

TEST(ViewerLanes, SixtyFourThreadsFitASmallWindowAndEachCanBePicked) {
    View view = ViewOf(MadeUpRun(10'000, 64));
    view.ChooseFrame(0);
    view.axis.Arrive();
    const Layout layout = LayoutOf(view, kSmallHeight);
    EXPECT_EQ(layout.MaximumScroll(), 0);
    EXPECT_FALSE(layout.LaneOf(0, 0)->isShrunk);
    const Trace& trace = view.sides[0].run->trace;
    for (ThreadIndex thread = 0; thread < 64; ++thread) {
        const Picked picked = Pick(view, layout, {600, layout.RowRect(*layout.LaneOf(0, thread), 0).MiddleY()});
        ASSERT_TRUE(picked.slices) << thread;
        EXPECT_EQ(trace.slices[picked.slices->slice].thread, thread);
    }

    const TimelinePicture picture = DrawTimeline(view, layout);
    std::vector<float> namesY;
    for (const Layer::Label& label : picture.gutter.labels) {
        if (label.text.starts_with("Worker")) namesY.push_back(label.rect.MiddleY());
    }
    ASSERT_GE(namesY.size(), 10U);
    for (size_t index = 1; index < namesY.size(); ++index)
        EXPECT_GE(namesY[index] - namesY[index - 1], layout.em * kLowestTextEms);
    const Slice& failed = trace.slices[trace.jobs[777].firstSlice];
    const Rect rect = layout.SliceRect(0, failed);
    EXPECT_EQ(ColourAt(picture.slices, {rect.right - 0.5F, rect.top}), colours::kFailed);
}

TEST(ViewerLanes, TheFramesTheChainAndTheMainThreadStayWhileTheRestScrolls) {
    View view = ViewOf(MadeUpRun(10'000, 64));
    view.shrinksLanes = false;
    view.ChooseFrame(0);
    view.axis.Arrive();
    const Layout before = LayoutOf(view, kSmallHeight);
    view.scrollY = 333;
    const Layout after = LayoutOf(view, kSmallHeight);
    for (size_t index = 0; index < after.bands.size(); ++index) {
        const Band& band = after.bands[index];
        const bool stays = band.kind != Band::Lane || band.thread == 0;
        EXPECT_EQ(before.bands[index].top - band.top, stays ? 0 : 333) << index;
    }
    EXPECT_EQ(after.BandAt(after.scrollTop - 2)->thread, 0U);
    EXPECT_GT(after.BandAt(after.scrollTop + 2)->thread, 5U);

    // Nothing that has scrolled away shows through the pinned bands.
    const auto pinnedShapes = [&](const Layout& layout) {
        const TimelinePicture picture = DrawTimeline(view, layout);
        return std::ranges::count_if(picture.slices.boxes, [&](auto& box) { return box.rect.top < layout.scrollTop; }) +
               std::ranges::count_if(picture.slices.triangles, [&](auto& each) { return each.a.y < layout.scrollTop; });
    };
    EXPECT_EQ(pinnedShapes(after), pinnedShapes(before));
}

TEST(ViewerLanes, AShrunkLaneShowsTheJobsThatRunInsideItsWait) {
    using enum profiler::detail::EventKind;
    profiler::detail::ScriptedCapture capture;
    for (uint32_t thread = 1; thread <= 30; ++thread) capture.On(thread).Run(0, 100, thread, "work");
    capture.On(31).At(0, WaitBegin, 1).Run(40, 60, 31, "draw").At(100, WaitEnd, 1);
    capture.Thread().role = profiler::detail::ThreadRole::Other;
    const View view = ViewOf(RunOfText(capture.Compact()));
    const chika::viewer::Run& run = *view.sides[0].run;
    const Layout layout = LayoutOf(view, kSmallHeight);
    const Band& lane = *layout.LaneOf(0, run.lanes.back());
    ASSERT_TRUE(lane.isShrunk);
    const Point at{layout.X(0, 50 * kUs), layout.RowRect(lane, 0).top + 1};
    const Slice& picked = run.trace.slices[Pick(view, layout, at).slices.value().slice];
    EXPECT_EQ(run.labels[picked.name], "draw");
    EXPECT_EQ(ColourAt(DrawTimeline(view, layout).slices, at), NameColour(view.sides[0], picked.name));
}

TEST(ViewerLanes, AHiddenLaneTakesNoRoomAndComesBackForItsSelection) {
    View view = ViewOf(Sample());
    view.sides[0].laneModes[1] = LaneMode::Hidden;
    SelectCalled(view, "publish");
    const Layout layout = LayoutOf(view);
    EXPECT_EQ(LanesInView(layout), 1U);
    const TimelinePicture picture = DrawTimeline(view, layout);
    EXPECT_THAT(TextsOf(picture.slices), testing::Not(testing::Contains("texture")));
    EXPECT_THAT(TextsOf(picture.cursors), ElementsAre("Show 1 hidden"));
    SelectCalled(view, "texture");
    view.RevealSelection();
    EXPECT_EQ(LanesInView(LayoutOf(view)), 2U);
}

}  // namespace
}  // namespace chika::viewer
