#include "draw/pointer.hpp"
#include "draw/pick.hpp"
#include "samples.hpp"

namespace chika::viewer {
namespace {

class ViewerPointer : public testing::Test {
protected:
    Point At(int64_t us, ThreadIndex thread = 0, uint32_t depth = 0) const {
        const Layout layout = LayoutOf(view);
        return {layout.X(0, us * kUs), layout.RowRect(*layout.LaneOf(0, thread), depth).MiddleY()};
    }
    void Send(PointerInput input) {
        input.hovers = true;
        pointer.Update(view, LayoutOf(view), input);
        view.axis.Arrive();
    }
    void Drag(Point from, Point to, bool left = true) {
        Send({.at = from, .left = left, .rightOrMiddle = !left});
        Send({.at = to, .left = left, .rightOrMiddle = !left});
        Send({.at = to});
    }
    std::string Click(Point at) {
        Drag(at, {at.x + 1, at.y});
        return SelectedLabel(view);
    }

    View view = ViewOf(Sample());
    TimelinePointer pointer;
};

TEST_F(ViewerPointer, AClickSelectsWhatIsThereHoweverNarrow) {
    EXPECT_EQ(Click(At(350)), "mesh");
    EXPECT_EQ(Click(At(350, 0, 1)), "解析 ##%s");
    EXPECT_EQ(Click(At(402, 1)), "mipmap");
    EXPECT_EQ(Click(At(650)), "");
    const Layout layout = LayoutOf(view);
    EXPECT_EQ(Click({At(220).x, layout.LaneOf(0, 1)->top + 3}), "texture");
    EXPECT_EQ(view.Range(), std::nullopt);
}

TEST_F(ViewerPointer, TheWheelZoomsAboutThePointer) {
    const Point at = At(300);
    Send({.at = at, .wheel = {0, 5}});
    EXPECT_LT(view.axis.Shown().LengthNs(), 400 * kUs);
    EXPECT_NEAR(At(300).x, at.x, 0.01);
}

TEST_F(ViewerPointer, ALeftDragMeasuresAndARightOnePans) {
    Drag(At(500), At(200));
    ASSERT_TRUE(view.Range());
    EXPECT_NEAR(view.Range()->startNs, 200 * kUs, 1);
    EXPECT_NEAR(view.Range()->endNs, 500 * kUs, 1);
    EXPECT_TRUE(view.Selected().IsEmpty());

    view.axis.Fit(*view.Range());
    view.axis.Arrive();
    const Point to = At(400);
    Drag(At(300), to, false);
    EXPECT_NEAR(At(300).x, to.x, 0.01);
}

TEST_F(ViewerPointer, ADragOnTheRulerScrubs) {
    view.Play();
    Drag({At(100).x, 5}, At(700));
    EXPECT_NEAR(view.playback.PositionNs(), 700 * kUs, 1);
    EXPECT_FALSE(view.playback.IsPlaying());
}

TEST_F(ViewerPointer, AClickOnANameFoldsTheLaneAndOneOnAFrameChoosesIt) {
    Click({20, At(0).y});
    EXPECT_EQ(LayoutOf(view).LaneOf(0, 0)->fullRows, 1U);
    Click({At(800).x, LayoutOf(view).bands[0].top + 5});
    EXPECT_EQ(view.Frame(), 1U);
}

TEST_F(ViewerPointer, ATipCountsTheSlicesThatSharePixels) {
    view = ViewOf(MadeUpRun(50'000));
    const Picked picked = Pick(view, LayoutOf(view), At(20'000));
    ASSERT_TRUE(picked.slices);
    EXPECT_GT(picked.slices->count, 10U);
    EXPECT_NEAR(view.sides[0].run->trace.slices[picked.slices->slice].startNs, 20'000 * kUs, 200 * kUs);
}

}  // namespace
}  // namespace chika::viewer
