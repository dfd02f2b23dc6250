#include "samples.hpp"

namespace chika::viewer {
namespace {

TEST(ViewerAxis, ZoomsAboutItsAnchorWhileItGlidesToo) {
    TimeAxis axis = ViewOf(Sample()).axis;
    const auto anchorNs = [&] { return std::lerp(axis.Shown().startNs, axis.Shown().endNs, 0.3); };
    const double beforeNs = anchorNs();
    axis.Zoom(4, 0.3);
    axis.Advance(0.05);
    EXPECT_TRUE(axis.IsMoving());
    EXPECT_NEAR(anchorNs(), beforeNs, 1e-6);
    axis.Advance(1);
    EXPECT_FALSE(axis.IsMoving());
    EXPECT_NEAR(anchorNs(), beforeNs, 1e-6);
    EXPECT_DOUBLE_EQ(axis.Shown().LengthNs(), axis.Whole().LengthNs() / 4);
}

TEST(ViewerAxis, StaysWithinTheRunAndAboveTenNanoseconds) {
    TimeAxis axis = ViewOf(Sample()).axis;
    axis.Zoom(1e30, 0.5);
    EXPECT_NEAR(axis.Target().LengthNs(), 10, 1e-6);
    axis.Pan(1e9);
    EXPECT_DOUBLE_EQ(axis.Target().endNs, axis.Whole().endNs);
    axis.Zoom(1e-30, 0.1);
    EXPECT_EQ(axis.Target(), axis.Whole());
}

TEST(ViewerPlayback, ARunTakesTenSecondsAndStopsAtItsEnd) {
    View view = ViewOf(Sample());
    view.Play();
    EXPECT_EQ(view.tab, Tab::Playhead);
    view.Advance(2.5);
    EXPECT_EQ(view.playback.NowNs(), 250 * kUs);
    view.Advance(8);
    EXPECT_EQ(view.playback.NowNs(), 1000 * kUs);
    EXPECT_FALSE(view.IsMoving());
    view.Play();
    EXPECT_EQ(view.playback.NowNs(), 0);
}

TEST(ViewerPlayback, AdvancesAtOneNanosecondASecond) {
    View view = ViewOf(Sample());
    view.Seek(500 * kUs);
    view.playback.SetNsPerSecond(0.001);
    view.Play();
    for (int frame = 0; frame < 200; ++frame) view.Advance(1.0 / 60);
    EXPECT_EQ(view.playback.NowNs(), 500 * kUs + 3);
}

TEST(ViewerPlayback, LoopsOverTheMeasuredRange) {
    View view = ViewOf(Sample());
    view.SetRange(TimeRange{200 * kUs, 300 * kUs});
    view.playback.loops = true;
    view.Play();
    view.Advance(12);
    EXPECT_EQ(view.playback.NowNs(), 220 * kUs);
    EXPECT_TRUE(view.playback.IsPlaying());
}

TEST(ViewerPlayback, TheViewFollowsOnlyAPlayheadThatItShows) {
    View view = ViewOf(Sample());
    view.axis.Fit({0, 100 * kUs});
    view.Play();
    view.Advance(3);
    EXPECT_TRUE(view.axis.Shown().Contains(300 * kUs));
    view.axis.Fit({900 * kUs, 950 * kUs});
    view.Advance(1);
    EXPECT_TRUE(view.axis.Shown().Contains(925 * kUs));
}

TEST(ViewerSelection, FollowsThePrerequisiteThatEndedLastAndComesBackTheSameWay) {
    View view = ViewOf(Sample());
    SelectCalled(view, "publish");
    std::vector<std::string> visited;
    using enum Direction;
    for (const Direction direction : {Back, Back, Back, Forward, Forward, Forward}) {
        view.FollowDependency(direction);
        visited.push_back(SelectedLabel(view));
    }
    EXPECT_THAT(visited, ElementsAre("mesh", "manifest", "manifest", "mesh", "publish", "publish"));
    SelectCalled(view, "mipmap");
    for (const Direction direction : {Back, Back, Forward}) view.FollowDependency(direction);
    EXPECT_EQ(SelectedLabel(view), "texture");
}

TEST(ViewerSelection, FollowingBringsTheJobIntoView) {
    View view = ViewOf(Sample());
    SelectCalled(view, "publish");
    view.axis.Fit(*view.SelectedRange());
    view.FollowDependency(Direction::Back);
    EXPECT_TRUE(view.axis.Target().Contains(210 * kUs));
    EXPECT_TRUE(view.axis.Target().Contains(600 * kUs));
}

TEST(ViewerComparison, LinesUpTheStartsOrTheChosenFrame) {
    View view = ViewOf(Sample());
    view.SetRun(1, Sample("other.json"));
    EXPECT_EQ(view.tab, Tab::Compare);
    EXPECT_EQ(view.Bounds(), (TimeRange{0, 1200 * kUs}));
    view.SetRange(TimeRange{100 * kUs, 200 * kUs});
    EXPECT_EQ(view.GetExtents()[1].range, (TimeRange{5100 * kUs, 5200 * kUs}));

    view.ChooseFrame(1);
    EXPECT_EQ(view.sides[1].offsetNs, (650 - 5850) * kUs);
    EXPECT_EQ(view.GetExtents()[0].range, (TimeRange{650 * kUs, 1000 * kUs}));
    EXPECT_EQ(view.GetExtents()[1].range, (TimeRange{5850 * kUs, 6200 * kUs}));
}

TEST(ViewerComparison, ANameHasOneColourInBothRuns) {
    View view = ViewOf(Sample());
    view.SetRun(1, Sample("other.json"));
    const auto hue = [&](size_t index, std::string_view label) {
        const Side& side = view.sides[index];
        return side.hues[side.run->trace.jobs[JobCalled(*side.run, label)].name];
    };
    EXPECT_EQ(hue(0, "mesh"), hue(1, "mesh"));
    EXPECT_EQ(hue(0, "publish"), hue(1, "publish"));
    for (const char* other : {"manifest", "mesh", "texture", "publish"}) EXPECT_NE(hue(0, other), hue(1, "collision"));
}

TEST(ViewerOpening, TheSameFileKeepsThePlaceAndAnotherShowsAll) {
    View view = ViewOf(Sample());
    view.ChooseFrame(1);
    view.axis.Zoom(5, 0.2);
    SelectCalled(view, "mesh");
    const Interval place = view.axis.Target();
    view.SetRun(0, Sample());
    EXPECT_EQ(view.axis.Target(), place);
    EXPECT_EQ(view.Frame(), 1U);
    EXPECT_TRUE(view.Selected().IsEmpty());

    view.SetRun(0, Sample("other.json"));
    EXPECT_EQ(view.axis.Shown(), view.axis.Whole());
    EXPECT_EQ(view.Range(), std::nullopt);
    EXPECT_EQ(view.playback.NowNs(), 5000 * kUs);
}

}  // namespace
}  // namespace chika::viewer
