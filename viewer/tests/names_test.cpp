#include "model/text.hpp"
#include "samples.hpp"

namespace chika::viewer {
namespace {

std::vector<std::string_view> LabelsInOrder(std::span<const NameRow> rows, const NameOrder& order) {
    std::vector<std::string_view> labels;
    for (const NameRow* row : SortNames(rows, order)) labels.push_back(row->label);
    return labels;
}

TEST(ViewerNames, DifferencesJoinByNameAndSortBySize) {
    View view = ViewOf(Sample());
    view.SetRun(1, Sample("other.json"));
    const std::vector<NameRow> rows = TabulateNames(view.GetExtents());
    const NameOrder byChange{.column = NameColumn::Change};
    EXPECT_THAT(LabelsInOrder(rows, byChange),
                ElementsAre("mesh", "manifest", "texture", "解析 ##%s", "collision", "publish"));
    EXPECT_EQ(SortNames(rows, byChange).front()->ChangeNs(), (700 - 290) * kUs / 2) << "for each of two frames";
    EXPECT_THAT(LabelsInOrder(rows, {NameColumn::Name, false, "I", true}), ElementsAre("manifest", "publish"));
}

TEST(ViewerNames, TheHistogramHoldsTheRunsThatTheTableCounts) {
    View view = ViewOf(MadeUpRun(5000));
    view.SetRange(TimeRange{1000 * kUs, 3000 * kUs});
    const std::vector<NameRow> rows = TabulateNames(view.GetExtents());
    ASSERT_EQ(rows.size(), 16U);
    for (const NameRow& row : rows) {
        const Histogram histogram = HistogramOf(view.GetExtents(), row.label);
        uint64_t count = 0;
        for (const Histogram::Bin& bin : histogram.bins[0]) count += bin.count;
        EXPECT_EQ(count, row.times[0].runs.count);
        EXPECT_EQ(histogram.bins[0].back().longestNs, row.times[0].runs.maxNs);
    }
}

TEST(ViewerSummary, TheSpeedupLeavesOutThePausesBetweenFrames) {
    Trace trace = MakeUpTrace(10'000);
    trace.frameEnds = {trace.activity.endNs};
    trace.frameMarks.push_back(trace.durationNs = trace.activity.endNs *= 100);
    const RunPointer run = std::make_shared<const chika::viewer::Run>(std::move(trace));
    EXPECT_GT(PredictSpeedups({run, run->trace.activity, std::nullopt}).at(3).speedup, 4);
}

TEST(ViewerSummary, ListsTheFailuresInTheRange) {
    const RunPointer run = Sample();
    ASSERT_EQ(run->FailuresIn({0, 400 * kUs}).size(), 1U);
    EXPECT_EQ(run->LabelOf(run->FailuresIn({0, 400 * kUs})[0].job), "texture");
    EXPECT_EQ(run->FailuresIn({0, 399 * kUs}).size(), 0U);
    EXPECT_EQ(run->FailuresIn({401 * kUs, 1000 * kUs}).size(), 0U);
}

TEST(ViewerText, TimesTellNeighboursApart) {
    EXPECT_EQ(FormatTime(1.5e6, 5e5, 4e6), "1.5 ms");
    EXPECT_EQ(FormatTime(2e9 + 120, 20, 2e9), "2.00000012 s");
    EXPECT_EQ(FormatTime(-0.0, 1e6, 1e7), "0 ms");
    EXPECT_EQ(FormatTime(int64_t{1234}), "1.234 us");
}

TEST(ViewerText, ALabelIsOneShortLineOfWholeCharacters) {
    EXPECT_EQ(LabelFor("a\nb\xff"), "a\\x0ab\\xff");
    std::string wide;
    while (wide.size() < 9000) wide += "图";
    EXPECT_EQ(LabelFor(wide), wide.substr(0, 1995) + "...");
    EXPECT_THAT(Sample()->characters, testing::AllOf(HasSubstr("解"), HasSubstr("找")));
}

}  // namespace
}  // namespace chika::viewer
