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
    const ScratchFile file("trace.json", R"([{"ph":"X","name":"before","pid":1,"tid":1,"ts":0,"dur":5}])");
    Open(0, file.Path());
    file.Write(R"([{"ph":"X","name":"after","pid":1,"tid":1,"ts":0,"dur":5}])");
    Do(Command::Reload);
    EXPECT_EQ(view.sides[0].run->LabelOf(0), "after");
    file.Write("[]");
    Do(Command::Reload);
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

TEST_F(ViewerWorkspace, TheSelectionShowsItsSourceWhereTheFileExists) {
    const ScratchFile trace("trace.json", R"([
        {"ph":"M","name":"process_name","pid":1,"tid":1,"args":{"name":"ChikaJobs","chikajobsVersion":1}},
        {"ph":"X","cat":"job","name":"a","pid":1,"tid":1,"ts":0,"dur":5,"args":{"job":1,"file":"game.cpp","line":2}},
        {"ph":"X","cat":"job","name":"b","pid":1,"tid":1,"ts":6,"dur":5,"args":{"job":2,"file":"game.cpp","line":9}},
        {"ph":"X","cat":"job","name":"c","pid":1,"tid":1,"ts":12,"dur":5,"args":{"job":3,"file":".","line":1}}])");
    std::ofstream(trace.Path().parent_path() / "game.cpp", std::ios::binary)
        << "\tone\r\n\t\ttwo %s\r\n\r\n\t4\n\t5\n\t6\n";
    Open(0, trace.Path());
    const auto linesOf = [&](std::string_view job) {
        SelectCalled(view, job);
        workspace.Settle();
        return view.source->lines;
    };
    EXPECT_THAT(linesOf("a"), ElementsAre("one", "    two %s", "", "4", "5"));
    EXPECT_EQ(view.source->firstLine, 1U);
    EXPECT_THAT(linesOf("b"), IsEmpty()) << "the file has no such line";
    EXPECT_THAT(linesOf("c"), IsEmpty()) << "it is a folder";
}

TEST(ViewerRecentFiles, KeepsTheNewestThatStillExist) {
    const ScratchFile list("recent", "");
    const std::filesystem::path folder = std::filesystem::canonical(list.Path().parent_path());
    const RecentFiles recent(list.Path());
    for (const char* name : {"0", "1", "2", "3", "4", "5", "6", "7", "8", "3"}) {
        std::ofstream(folder / name) << name;
        EXPECT_TRUE(recent.Add(folder / name));
    }
    std::filesystem::remove(folder / "7");
    std::string names;
    for (const std::filesystem::path& path : recent.Read()) names += path.filename().string();
    EXPECT_EQ(names, "3865421");
    EXPECT_FALSE(RecentFiles(list.Path() / "not a folder").Add(folder / "3"));
}

TEST_F(ViewerWorkspace, NoCommandNeedsARun) {
    for (int command = 0; command <= static_cast<int>(Command::CloseComparison); ++command) {
        Do(static_cast<Command>(command));
    }
    EXPECT_FALSE(view.IsMoving());
}

}  // namespace
}  // namespace chika::viewer
