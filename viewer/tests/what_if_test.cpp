#include "draw/timeline.hpp"
#include "samples.hpp"
#include "state/commands.hpp"

namespace chika::viewer {
namespace {

class ViewerWhatIf : public testing::Test {
protected:
    void SetUp() override {
        workspace.Open(0, file.Path());
        workspace.Settle();
        view.ChooseFrame(1);
        Do(Command::ShowWhatIf);
    }
    void Do(Command command) {
        Perform(workspace, command);
        workspace.Settle();
    }
    void SelectInFrame(std::string_view label) {
        const chika::viewer::Run& run = *view.sides[0].run;
        for (const SliceIndex slice : view.GetExtents()[0].Slices()) {
            if (run.labels[run.trace.slices[slice].name] == label) view.SelectSlice(0, slice);
        }
    }
    // The simulated scheduler has costs of its own, such as waking a thread.
    void ExpectFrameOf(int64_t us) {
        ASSERT_TRUE(view.ShowsSimulation()) << view.simulation->problem;
        EXPECT_NEAR(view.simulation->predictedNs, us * kUs, 60 * kUs);
        const std::vector<TimeRange>& frames = view.sides[1].run->frames;
        ASSERT_EQ(frames.size(), 1U);
        EXPECT_NEAR(frames[0].DurationNs(), view.simulation->predictedNs, kUs);
        EXPECT_NEAR(frames[0].startNs + view.sides[1].offsetNs, view.Range()->startNs, kUs);
    }

    ScratchFile file{"game.chika", DiamondCapture(4, 2)};
    Workspace workspace;
    View& view = workspace.view;
};

TEST_F(ViewerWhatIf, ThePredictedTimelineIsBelowTheRealOneAndMarkedAsSimulated) {
    ExpectFrameOf(1000);
    EXPECT_EQ(view.simulation->unchangedNs, view.simulation->predictedNs);
    Do(Command::FewerThreads);
    ExpectFrameOf(1450);
    EXPECT_TRUE(view.axis.Shown().Contains(static_cast<double>(view.sides[1].run->frames[0].endNs)));
    const Layout layout = LayoutOf(view);
    const TimelinePicture picture = DrawTimeline(view, layout);
    EXPECT_THAT(TextsOf(picture.gutter), testing::Contains("B   Simulated on 1 thread"));
    EXPECT_GT(layout.LaneOf(1, view.sides[1].run->lanes[0])->top, layout.LaneOf(0, 1)->top);
}

TEST_F(ViewerWhatIf, ListsWhatToOptimiseAndSpeedsItUp) {
    ASSERT_GE(view.choices->names.size(), 5U);
    EXPECT_THAT(view.choices->names[0].name, testing::AnyOf("physics", "draw"));
    SelectInFrame("draw");
    Do(Command::SpeedUpName);
    ExpectFrameOf(850);
    Do(Command::SpeedUpName);
    ExpectFrameOf(775);
}

TEST_F(ViewerWhatIf, DropsADependencyAndPutsItBack) {
    EXPECT_THAT(view.choices->dependencies, testing::Contains(NamePair("physics", "draw")));
    for (int step = 0; step < 2; ++step) Do(Command::MoreThreads);
    SelectInFrame("draw");
    Do(Command::DropDependency);
    ExpectFrameOf(620);
    Do(Command::DropDependency);
    ExpectFrameOf(1000);
}

TEST_F(ViewerWhatIf, FollowsTheChosenFrameAndSaysWhenAChangeMakesNoSense) {
    Do(Command::NextFrame);
    ExpectFrameOf(3000);
    view.whatIf->speedups["no such job"] = 2;
    workspace.Settle();
    EXPECT_THAT(view.simulation->problem, HasSubstr("no such job"));
    EXPECT_EQ(view.SideCount(), 1U);
}

TEST_F(ViewerWhatIf, WithNoFrameChosenAllAreSimulatedAndTheSlowestIsGraphed) {
    view.SetRange(std::nullopt);
    Do(Command::ShowGraph);
    EXPECT_EQ(view.graph->Title(), "frame 502");
    ASSERT_TRUE(view.ShowsSimulation());
    EXPECT_THAT(view.sides[1].run->frameNumbers, ElementsAre(500, 501, 502, 503));
}

TEST_F(ViewerWhatIf, AComparisonComesBackWhenTheSimulationEnds) {
    workspace.Open(1, SamplePath("other.json"));
    workspace.Settle();
    EXPECT_FALSE(view.whatIf);
    Do(Command::ShowWhatIf);
    EXPECT_TRUE(view.ShowsSimulation());
    Do(Command::Dismiss);
    EXPECT_EQ(view.sides[1].run->title, "other.json");
    EXPECT_EQ(view.tab, Tab::Summary);
}

}  // namespace
}  // namespace chika::viewer
