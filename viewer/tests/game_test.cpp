// What the viewer makes of frames, locks, plots, notes and races.
#include "draw/palette.hpp"
#include "draw/pick.hpp"
#include "draw/timeline.hpp"
#include "samples.hpp"

namespace chika::viewer {
namespace {

// In each frame the two chunks of "cull" take turns at a lock, and "draw" follows. Nothing orders "audio" against it.
RunPointer Game(int frames, double chunkUs) {
    using enum profiler::detail::EventKind;
    profiler::detail::ScriptedCapture capture;
    for (int frame = 0; frame < frames; ++frame) {
        const double start = frame * 2000.0;
        const double middle = start + chunkUs;
        const double end = middle + chunkUs;
        const auto job = static_cast<uint64_t>(frame + 1) * 10;
        capture.On(1).At(start, Frame).At(start, Plot, std::bit_cast<uint64_t>(frame + 0.5), "enemies");
        capture.Submit(start, job, "cull")
            .Submit(start, job + 1, "draw", {job})
            .Submit(start, job + 2, "audio")
            .At(start, WaitBegin, job + 1);
        capture.At(start, Start, job, "", 1)
            .At(start, LockAcquire, 0, "list", 1)
            .At(middle, LockRelease, 0, "list", 1)
            .At(middle, Complete, job);
        capture.At(middle, Start, job + 2)
            .At(middle, Write, 0, "camera")
            .At(middle + 30, Note, 0, {}, 2)
            .At(middle + 30, NoteText, 'h' | 'i' << 8);
        capture.At(middle + 50, Complete, job + 2)
            .At(end + 2, Start, job + 1)
            .At(end + 2, Read, 0, "camera")
            .At(end + 100, Complete, job + 1);
        capture.At(end + 100, WaitEnd, job + 1).At(end + 101, FrameEnd);
        capture.On(2)
            .At(start + 1, Start, job, "", 2)
            .At(start + 1, LockWaitBegin, 0, "list", 1)
            .At(middle + 1, LockWaitEnd, 0, "list", 1);
        capture.At(middle + 1, LockAcquire, 0, "list", 1)
            .At(end, LockRelease, 0, "list", 1)
            .At(end, Complete, job)
            .At(end + 1, Enqueue, job + 1);
    }
    return RunOfText(capture.Compact());
}

const Band& BandOfKind(const Layout& layout, Band::Kind kind) {
    return *std::ranges::find(layout.bands, kind, &Band::kind);
}

TEST(ViewerGame, RunsOfDifferentLengthsAreComparedFrameForFrame) {
    View view = ViewOf(Game(12, 100));
    view.SetRun(1, Game(4, 200));
    const Extents extents = view.GetExtents();
    for (const ComparedFigure& figure : CompareRuns(Findings(extents[0]), Findings(extents[1]))) {
        EXPECT_GT(figure.otherNs, figure.firstNs) << figure.name;
    }
    const std::vector<NameRow> rows = TabulateNames(extents);
    ASSERT_EQ(rows.at(0).label, "cull");
    EXPECT_NEAR(rows[0].ChangeNs(), 300 * kUs, kUs);
    EXPECT_EQ(rows[0].Runs(0), rows[0].Runs(1));
}

TEST(ViewerGame, FollowingADependencyBackGoesToTheChunkThatEndedLast) {
    View view = ViewOf(Game(1, 100));
    SelectCalled(view, "draw");
    view.FollowDependency(Direction::Back);
    EXPECT_EQ(view.sides[0].run->trace.slices[view.Selected().slice].chunk, 1U);
}

TEST(ViewerGame, DrawsAndPicksTheChainLocksPlotsNotesAndRaces) {
    View view = ViewOf(Game(3, 200));
    view.ChooseFrame(1);
    view.axis.Arrive();
    view.sides[0].findings = std::make_shared<const Findings>(view.GetExtents()[0]);
    EXPECT_THAT(view.sides[0].findings->headline, testing::StartsWith("Frame 1 took 501 us"));
    const Layout layout = LayoutOf(view);
    const TimelinePicture picture = DrawTimeline(view, layout);
    EXPECT_THAT(picture.slices.labels,
                testing::IsSupersetOf({testing::Field(&Layer::Label::text, "list: lock"),
                                       testing::Field(&Layer::Label::text, "wait for the lock list")}));
    EXPECT_THAT(picture.slices.triangles,
                testing::IsSupersetOf({testing::Field(&Layer::Triangle::colour, colours::kRace),
                                       testing::Field(&Layer::Triangle::colour, colours::kNote)}));

    const auto pickAt = [&](Band::Kind kind, int64_t us) {
        return Pick(view, layout, {layout.X(0, us * kUs), BandOfKind(layout, kind).top + 3});
    };
    const std::vector<std::string>& labels = view.sides[0].run->labels;
    EXPECT_EQ(pickAt(Band::HeldBy, 2100).step->reason, HoldReason::Lock);
    EXPECT_EQ(labels[pickAt(Band::Track, 2100).spans->name], "cull");
    EXPECT_EQ(pickAt(Band::Plot, 2100).value, 1.5);
    EXPECT_EQ(labels[pickAt(Band::Lane, 2230).marks->text], "hi");
    EXPECT_EQ(labels[pickAt(Band::Lane, 2402).marks->text], "camera");
}

TEST(ViewerGame, APlotsAxisFitsTheValuesInView) {
    View view = ViewOf(Game(20, 100));
    view.axis.Fit({20'500 * kUs, 23'500 * kUs});
    view.axis.Arrive();
    const Layout layout = LayoutOf(view);
    const TimelinePicture picture = DrawTimeline(view, layout);
    EXPECT_THAT(TextsOf(picture.gutter), testing::IsSupersetOf({"10.5", "11.5"}));
    const Band& band = BandOfKind(layout, Band::Plot);
    const auto isFilled = [&](int64_t us, float y) {
        return ColourAt(picture.slices, {layout.X(0, us * kUs), y}) != 0;
    };
    EXPECT_TRUE(isFilled(21'000, band.bottom - 2));
    EXPECT_FALSE(isFilled(21'000, (band.top + band.bottom) / 2));
    EXPECT_TRUE(isFilled(23'000, band.top + 4));
}

TEST(ViewerGame, AsynchronousSpansThatOverlapGetARowEach) {
    const RunPointer run = RunOfText(R"([{"ph":"b","name":"a","id":1,"ts":0}, {"ph":"b","name":"b","id":2,"ts":5},
        {"ph":"e","id":1,"ts":10}, {"ph":"b","name":"c","id":3,"ts":11}, {"ph":"e","id":2,"ts":20}, {"ph":"e","id":3,"ts":30}])");
    EXPECT_EQ(run->tracks.size(), 2U);
    const View view = ViewOf(run);
    EXPECT_EQ(DrawTimeline(view, LayoutOf(view)).slices.labels.size(), 3U);
}

}  // namespace
}  // namespace chika::viewer
