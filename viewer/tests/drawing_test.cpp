#include "draw/palette.hpp"
#include "draw/strips.hpp"
#include "draw/timeline.hpp"
#include "samples.hpp"

namespace chika::viewer {
namespace {

Rect RectOfJob(const View& view, const Layout& layout, JobIndex job) {
    const Trace& trace = view.sides[0].run->trace;
    return layout.SliceRect(0, trace.slices[trace.jobs[job].firstSlice]);
}

std::vector<Layer::Line> LinesIn(const Layer& layer, Colour colour) {
    std::vector<Layer::Line> lines;
    std::ranges::copy_if(layer.lines, std::back_inserter(lines),
                         [&](const Layer::Line& line) { return Faded(line.colour, 0) == Faded(colour, 0); });
    return lines;
}

TEST(ViewerDrawing, ShowsLanesRowsFramesAndMarks) {
    View view = ViewOf(Sample());
    const Layout layout = LayoutOf(view);
    const TimelinePicture picture = DrawTimeline(view, layout);
    EXPECT_THAT(TextsOf(picture.slices), UnorderedElementsAre("Frame 0: 650 us", "Frame 1: 350 us", "manifest", "mesh",
                                                              "publish", "解析 ##%s", "asleep", "texture"));
    EXPECT_THAT(TextsOf(picture.gutter), testing::IsSupersetOf({"Main", "Worker 1", "max 2"}));
    EXPECT_THAT(TextsOf(picture.ruler), testing::IsSupersetOf({"0.0 ms", "0.5 ms"}));
    EXPECT_THAT(picture.slices.triangles, testing::Contains(testing::Field(&Layer::Triangle::colour, colours::kSteal)));

    const auto colourOf = [&](const Layer& layer, ThreadIndex thread, uint32_t depth, int64_t timeNs) {
        return ColourAt(layer, {layout.X(0, timeNs), layout.RowRect(*layout.LaneOf(0, thread), depth).top + 1});
    };
    EXPECT_EQ(colourOf(picture.slices, 1, 0, 300 * kUs), colours::kFailed);
    EXPECT_EQ(colourOf(picture.slices, 1, 0, 401 * kUs), colours::kCancelled);
    EXPECT_EQ(colourOf(picture.slices, 0, 0, 650 * kUs), 0U);
    EXPECT_NE(colourOf(picture.slices, 0, 0, 100 * kUs), colourOf(picture.slices, 0, 0, 300 * kUs));
    view.colouring = Colouring::ByState;
    const TimelinePicture byState = DrawTimeline(view, layout);
    EXPECT_EQ(colourOf(byState.slices, 0, 0, 350 * kUs), colours::kCompleted);
    EXPECT_EQ(colourOf(byState.slices, 0, 1, 350 * kUs), colours::kScope);
}

TEST(ViewerDrawing, ShapesFollowThePixelsAndNoFailureIsHidden) {
    View view = ViewOf(MadeUpRun(100'000));
    const Trace& trace = view.sides[0].run->trace;
    const int64_t failedNs = trace.StartNs(trace.jobs[50'777]);
    for (int64_t spanNs = trace.durationNs; spanNs > 100; spanNs /= 3) {
        view.axis.Fit({failedNs - spanNs / 2, failedNs + spanNs / 2});
        view.axis.Arrive();
        const Layout layout = LayoutOf(view);
        const TimelinePicture picture = DrawTimeline(view, layout);
        EXPECT_LT(picture.slices.boxes.size(), 16 * layout.plot.Width()) << spanNs;
        const Rect failed = RectOfJob(view, layout, 50'777);
        const auto isFailure = [&](float x) {
            return ColourAt(picture.slices, {x, failed.top + 1}) == colours::kFailed;
        };
        EXPECT_TRUE(isFailure(failed.left) || isFailure(failed.left - 2)) << spanNs;
    }
}

TEST(ViewerDrawing, ArrowsJoinTheSelectionToItsPrerequisitesAndDependents) {
    View view = ViewOf(Sample());
    const RunPointer run = view.sides[0].run;
    const Layout layout = LayoutOf(view);
    EXPECT_THAT(DrawTimeline(view, layout).overlay.lines, IsEmpty());
    SelectCalled(view, "texture");
    const TimelinePicture picture = DrawTimeline(view, layout);
    const std::vector<Layer::Line> before = LinesIn(picture.overlay, colours::kPrerequisite);
    ASSERT_EQ(before.size(), 1U);
    const Rect manifest = RectOfJob(view, layout, JobCalled(*run, "manifest"));
    const Rect texture = RectOfJob(view, layout, JobCalled(*run, "texture"));
    EXPECT_FLOAT_EQ(before[0].from.x, manifest.right);
    EXPECT_FLOAT_EQ(before[0].from.y, manifest.MiddleY());
    EXPECT_NEAR(before[0].to.x, texture.left, 4);
    EXPECT_FLOAT_EQ(before[0].to.y, texture.MiddleY());
    EXPECT_EQ(LinesIn(picture.overlay, colours::kDependent).size(), 2U);

    view.showsAllArrows = true;
    EXPECT_EQ(LinesIn(DrawTimeline(view, layout).overlay, colours::kText).size(), 5U);
}

TEST(ViewerDrawing, LightsTheCriticalPathOrTheMatches) {
    View view = ViewOf(Sample());
    view.sides[0].findings = std::make_shared<const Findings>(view.GetExtents()[0]);
    EXPECT_THAT(DrawTimeline(view, LayoutOf(view)).highlights.boxes, IsEmpty());
    view.showsCriticalPath = true;
    const TimelinePicture path = DrawTimeline(view, LayoutOf(view));
    EXPECT_THAT(TextsOf(path.highlights), ElementsAre("manifest", "mesh", "publish"));
    EXPECT_EQ(LinesIn(path.overlay, colours::kCriticalPath).size(), 2U);

    view.search = "解";
    view.sides[0].matches = std::make_shared<const Highlight>(Search(*view.sides[0].run, view.search));
    EXPECT_THAT(TextsOf(DrawTimeline(view, LayoutOf(view)).highlights), ElementsAre("解析 ##%s"));
}

TEST(ViewerDrawing, AStealMovesFromTheVictimToTheThief) {
    View view = ViewOf(Sample());
    const Layout layout = LayoutOf(view);
    const auto dotsAt = [&](int64_t us) {
        view.Seek(static_cast<double>(us * kUs));
        return DrawTimeline(view, layout).overlay.dots;
    };
    const float victimY = layout.RowRect(*layout.LaneOf(0, 0), 0).MiddleY();
    const float thiefY = layout.RowRect(*layout.LaneOf(0, 1), 0).MiddleY();
    EXPECT_THAT(dotsAt(219), IsEmpty());
    EXPECT_FLOAT_EQ(dotsAt(220).at(0).centre.y, victimY);
    EXPECT_FLOAT_EQ(dotsAt(245).at(0).centre.y, (victimY + thiefY) / 2);
    EXPECT_FLOAT_EQ(dotsAt(270).at(0).centre.y, thiefY);
    EXPECT_THAT(dotsAt(271), IsEmpty());
}

TEST(ViewerDrawing, TheSecondRunSharesTheAxis) {
    View view = ViewOf(Sample());
    view.SetRun(1, Sample("other.json"));
    const Layout layout = LayoutOf(view);
    const TimelinePicture picture = DrawTimeline(view, layout);
    const auto colourOn = [&](size_t side) {
        return ColourAt(picture.slices, {layout.X(500.0 * kUs), layout.RowRect(*layout.LaneOf(side, 0), 0).top + 1});
    };
    EXPECT_NE(colourOn(0), 0U);
    EXPECT_EQ(colourOn(0), colourOn(1));
}

TEST(ViewerDrawing, OneSlowFrameAmongThousandsIsSeenAndCanBeClicked) {
    Trace trace = MakeUpTrace(5000);
    trace.frameMarks.clear();
    for (int64_t frame = 0; frame <= 10'000; ++frame)
        trace.frameMarks.push_back(frame * 100 + (frame > 7654 ? 900 : 0));
    const View view = ViewOf(std::make_shared<const chika::viewer::Run>(std::move(trace)));
    const Rect rect{0, 0, 1000, 40};
    const Layer strip = DrawFrameStrip(view, rect, 15);
    EXPECT_NE(ColourAt(strip, {765, 5}), colours::kCanvas);
    EXPECT_EQ(ColourAt(strip, {760, 5}), colours::kCanvas);
    EXPECT_EQ(FrameAt(view, rect, 15, 763), 7654U);
}

TEST(ViewerDrawing, TheBudgetIsALineThatOnlyMissedFramesCross) {
    Trace trace = ReadTrace(SamplePath("level.json"));
    trace.frameBudgetNs = 500 * kUs;
    const View view = ViewOf(std::make_shared<const chika::viewer::Run>(std::move(trace)));
    const Layer strip = DrawFrameStrip(view, {0, 0, 180, 67}, 15);
    EXPECT_EQ(ColourAt(strip, {45, 17}), colours::kBudget);
    EXPECT_EQ(Faded(ColourAt(strip, {45, 10}), 0), Faded(colours::kPlayhead, 0));
    EXPECT_EQ(ColourAt(strip, {135, 20}), colours::kCanvas);
    EXPECT_EQ(Faded(ColourAt(strip, {135, 60}), 0), Faded(colours::kAccent, 0));
    EXPECT_EQ(view.sides[0].run->slowFrames, 1U);
}

TEST(ViewerDrawing, NamesThatAreNeighboursGetDistinctColours) {
    // There are more names than colours, so some must share one.
    std::string json = "[";
    for (int index = 0; index < 120; ++index) {
        json += R"({"ph":"X","pid":1,"tid":1,"dur":9,"name":"n)" + std::to_string(index * 19 % 60) + R"(","ts":)" +
                std::to_string(index * 10) + "},";
    }
    const View view = ViewOf(RunOfText(json));
    const std::vector<Slice>& slices = view.sides[0].run->trace.slices;
    const auto hueOf = [&](size_t slice) { return kHues[view.sides[0].hues[slices[slice].name]]; };
    for (size_t slice = 1; slice < slices.size(); ++slice) {
        EXPECT_GE(ColourDistance(hueOf(slice - 1), hueOf(slice)), kDistinctColours) << slice;
    }
}

TEST(ViewerDrawing, StatesHaveDistinctColours) {
    using namespace colours;
    const std::vector<Colour> states{kCompleted, kUnfinished, kScope,   kSummary,   kWait, kLockWait, kSleep,
                                     kCancelled, kFailed,     kBlocked, kPreempted, kRace, kNote,     kSteal};
    for (size_t first = 0; first < states.size(); ++first) {
        for (size_t second = 0; second < first; ++second) {
            const auto hex = [&](size_t index) { return Rgb(states[index] & 0xFFFFFF); };
            EXPECT_GE(ColourDistance(hex(first), hex(second)), 100) << first << " and " << second;
        }
    }
}

TEST(ViewerDrawing, WorkersAreInOrderOfTheirNumbers) {
    Trace trace = MakeUpTrace(10'000);
    trace.threads[1].name = "Worker 10";
    std::swap(trace.threads[2].name, trace.threads[3].name);
    EXPECT_THAT(chika::viewer::Run(std::move(trace)).lanes, ElementsAre(0, 3, 2, 4, 5, 6, 7, 1));
}

TEST(ViewerDrawing, ScrollsToASelectionDeepInAStack) {
    std::string json = "[";
    for (int depth = 0; depth < 300; ++depth) {
        json += R"({"ph":"X","name":"f","pid":1,"tid":1,"ts":)" + std::to_string(depth) + R"(,"dur":)" +
                std::to_string(1000 - 2 * depth) + "},";
    }
    View view = ViewOf(RunOfText(json));
    view.SelectSlice(0, 250);
    view.RevealSelection();
    SettleScroll(view, LayoutOf(view));
    const Layout layout = LayoutOf(view);
    const Rect rect = layout.SliceRect(0, view.sides[0].run->trace.slices[250]);
    EXPECT_TRUE(layout.plot.Contains({rect.left, rect.bottom}));
    EXPECT_LT(DrawTimeline(view, layout).slices.labels.size(), 40U);
}

}  // namespace
}  // namespace chika::viewer
