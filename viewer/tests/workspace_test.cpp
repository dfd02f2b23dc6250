#include <unistd.h>

#include <fstream>
#include <thread>

#include "samples.hpp"
#include "state/commands.hpp"

namespace chika::viewer {
namespace {

class ViewerWorkspace : public testing::Test {
protected:
    void Open(size_t side, const std::filesystem::path& path) {
        workspace.Open(side, path);
        workspace.Settle();
    }
    void Do(Command command) {
        Perform(workspace, command);
        workspace.Settle();
    }

    Workspace workspace;
    View& view = workspace.view;
};

TEST_F(ViewerWorkspace, AFileAppearsOnlyWhenTheMainThreadPublishesIt) {
    workspace.Open(0, SamplePath("level.json"));
    while (workspace.LoadingProgress()->share < 1) std::this_thread::yield();
    EXPECT_EQ(view.SideCount(), 0U);
    workspace.Settle();
    ASSERT_EQ(view.SideCount(), 1U);
    EXPECT_FALSE(workspace.LoadingProgress());
    EXPECT_EQ(view.sides[0].findings->figures.analysis.criticalPathNs, (190 + 390 + 300) * kUs);
    EXPECT_EQ(view.sides[0].speedups->size(), 7U);
}

TEST_F(ViewerWorkspace, ABadFileShowsItsErrorAndKeepsWhatWasOpen) {
    Open(0, SamplePath("level.json"));
    SelectCalled(view, "mesh");
    for (const size_t side : {0U, 1U}) {
        Open(side, SamplePath("../samples.hpp"));
        EXPECT_THAT(workspace.error, HasSubstr("samples.hpp: it is not a Chrome trace"));
        EXPECT_EQ(view.SideCount(), 1U);
        EXPECT_EQ(SelectedLabel(view), "mesh");
    }
    Do(Command::Dismiss);
    EXPECT_EQ(workspace.error, "");
    EXPECT_EQ(SelectedLabel(view), "mesh");
}

TEST_F(ViewerWorkspace, TheFileAskedForLastWins) {
    workspace.Open(0, SamplePath("level.json"));
    workspace.Open(0, SamplePath("missing.json"));
    Open(0, SamplePath("other.json"));
    EXPECT_EQ(view.sides[0].run->title, "other.json");
    EXPECT_EQ(workspace.error, "");
}

TEST_F(ViewerWorkspace, TwoFilesAreComparedAndTheSecondStandsInForABadFirst) {
    workspace.OpenAll(std::array{SamplePath("missing.json"), SamplePath("other.json")});
    workspace.Settle();
    ASSERT_EQ(view.SideCount(), 1U);
    EXPECT_EQ(view.sides[0].run->title, "other.json");
    EXPECT_THAT(workspace.error, HasSubstr("missing.json"));

    workspace.OpenAll(std::array{SamplePath("level.json"), SamplePath("other.json")});
    workspace.Settle();
    ASSERT_EQ(view.SideCount(), 2U);
    EXPECT_EQ(view.names->size(), 6U);
    Do(Command::CloseComparison);
    EXPECT_EQ(view.SideCount(), 1U);
    EXPECT_EQ(view.tab, Tab::Summary);
}

TEST_F(ViewerWorkspace, ReloadReadsTheFileAgain) {
    const std::filesystem::path path = testing::TempDir() + "viewer-reload-" + std::to_string(getpid()) + ".json";
    std::ofstream(path) << R"([{"ph":"X","name":"before","pid":1,"tid":1,"ts":0,"dur":5}])";
    Open(0, path);
    std::ofstream(path) << R"([{"ph":"X","name":"after","pid":1,"tid":1,"ts":0,"dur":5}])";
    Do(Command::Reload);
    EXPECT_EQ(view.sides[0].run->LabelOf(0), "after");
    std::ofstream(path) << "[]";
    Do(Command::Reload);
    std::filesystem::remove(path);
    EXPECT_THAT(workspace.error, HasSubstr("holds no slices"));
    EXPECT_EQ(view.sides[0].run->LabelOf(0), "after");
}

TEST_F(ViewerWorkspace, TheTableFollowsTheRange) {
    Open(0, SamplePath("level.json"));
    Do(Command::ShowNames);
    EXPECT_EQ(view.names->size(), 5U);
    view.SetRange(TimeRange{650 * kUs, 800 * kUs});
    workspace.Settle();
    ASSERT_EQ(view.names->size(), 1U);
    EXPECT_EQ(view.names->front().times[0].ownNs, 100 * kUs);
}

TEST_F(ViewerWorkspace, SearchGoesRoundTheMatchesOfBothRunsByTime) {
    Open(0, SamplePath("level.json"));
    Open(1, SamplePath("other.json"));
    view.search = "SH";
    std::vector<std::string> visited;
    using enum Command;
    for (const Command command : {NextMatch, NextMatch, NextMatch, NextMatch, NextMatch, PreviousMatch}) {
        Do(command);
        visited.push_back(std::to_string(view.Selected().side) + SelectedLabel(view));
    }
    EXPECT_THAT(visited, ElementsAre("1mesh", "0mesh", "0publish", "1publish", "1mesh", "1publish"));
    Do(Dismiss);
    EXPECT_EQ(view.MatchCount(), 0U);
}

TEST_F(ViewerWorkspace, NoCommandNeedsARun) {
    for (int command = 0; command <= static_cast<int>(Command::CloseComparison); ++command) {
        Do(static_cast<Command>(command));
    }
    EXPECT_FALSE(view.IsMoving());
}

}  // namespace
}  // namespace chika::viewer
