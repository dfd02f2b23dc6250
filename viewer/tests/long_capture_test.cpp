#include "draw/palette.hpp"
#include "draw/strips.hpp"
#include "samples.hpp"
#include "state/commands.hpp"

namespace chika::viewer {
namespace {

class ViewerLongCapture : public testing::Test {
protected:
    static constexpr int kFrames = 1000;
    static constexpr int kSlowFrame = 700;

    void SetUp() override {
        workspace.Open(0, file.Path());
        workspace.Settle();
        ASSERT_EQ(workspace.error, "");
        ASSERT_TRUE(Shown().whole);
    }
    const chika::viewer::Run& Shown() const { return *view.sides[0].run; }
    uint64_t NumberAfter(Command command) {
        Perform(workspace, command);
        workspace.Settle();
        return Shown().frameNumbers.at(view.Frame().value());
    }

    ScratchFile file{"long.chika", DiamondCapture(kFrames, kSlowFrame)};
    Workspace workspace{{.frameBudgetNs = 2000 * kUs, .windowSizes = {.events = 2000, .margin = 200, .whole = 4000}}};
    View& view = workspace.view;
};

TEST_F(ViewerLongCapture, OpensAtTheSlowestFrameAndStepsFromWindowToWindow) {
    EXPECT_EQ(Shown().whole->frames.size(), kFrames);
    EXPECT_LT(Shown().frames.size(), kFrames / 2);
    EXPECT_EQ(Shown().frameNumbers[Shown().worstFrame], 500 + kSlowFrame);
    EXPECT_EQ(Shown().slowFrameNs, 2000 * kUs);

    view.ChooseFrame(0);
    const uint64_t first = Shown().frameNumbers[0];
    EXPECT_EQ(NumberAfter(Command::PreviousFrame), first - 1);
    view.ChooseFrame(Shown().frames.size() - 1);
    const uint64_t last = Shown().frameNumbers.back();
    EXPECT_EQ(NumberAfter(Command::NextFrame), last + 1);

    view.GoToFrameOfCapture(0);
    workspace.Settle();
    EXPECT_EQ(NumberAfter(Command::PreviousFrame), 500U);
    EXPECT_EQ(NumberAfter(Command::WorstFrame), 500 + kSlowFrame);
    EXPECT_THAT(view.sides[0].findings->headline, testing::StartsWith("Frame 1200 took 3.00 ms"));
}

TEST_F(ViewerLongCapture, TheStripAndTheSummaryCoverAllOfIt) {
    view.GoToFrameOfCapture(0);
    view.wantsWholeSummary = true;
    workspace.Settle();
    const Rect rect{0, 0, 1000, 32};
    const Layer strip = DrawCaptureStrip(Shown(), rect);
    EXPECT_EQ(Faded(ColourAt(strip, {701, 4}), 0), Faded(colours::kPlayhead, 0));
    EXPECT_EQ(ColourAt(strip, {600, 4}), colours::kCanvas);
    EXPECT_EQ(ColourAt(strip, {4, 4}), colours::kRule) << "the part that is loaded";
    EXPECT_EQ(CaptureTimeAt(*Shown().whole, rect, 699), Shown().whole->frames[kSlowFrame].startNs);

    ASSERT_TRUE(view.wholeSummary);
    EXPECT_EQ(view.wholeSummary->analysis.jobs, 5U * kFrames);
    ASSERT_EQ(view.wholeSummary->hitches.size(), 1U);
    EXPECT_THAT(view.wholeSummary->hitches[0].frames, ElementsAre(kSlowFrame));
}

TEST(ViewerLoss, ACaptureThatLostEventsSaysSo) {
    EXPECT_EQ(RunOfText(DiamondCapture(2))->loss, "");
    profiler::detail::ScriptedCapture capture;
    capture.On(1).Run(10, 20, 1, "early").On(2).Run(15, 30, 2, "late").LoseBeginning();
    capture.stretch.droppedEvents = 12;
    EXPECT_THAT(RunOfText(capture.Compact())->loss, HasSubstr("12 events"));
}

}  // namespace
}  // namespace chika::viewer
