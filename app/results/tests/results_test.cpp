#include "results/results_json.hpp"
#include "support/files.hpp"
#include "support/tests/testing.hpp"

namespace chika::bench {
namespace {

TEST(ResultsFile, Version1ReadsAndSurvivesARoundTrip) {
    const Results results = ReadResults(ReadFile(CHIKA_SOURCE_DIR "/app/results/tests/results-v1.json"), "r.json");
    const Case& measured = results.cases.at(0);
    EXPECT_EQ(measured.Label(), "frame grain=32 cost=50ns chika 2 threads");
    EXPECT_THAT(measured.wallNs.ProcessMedians(), ElementsAre(950, 1200));
    EXPECT_EQ(measured.Speedup(), 1.5);
    EXPECT_EQ(measured.Efficiency(), 0.75);
    EXPECT_EQ(measured.OverheadPerTaskNs(), 50);
    EXPECT_EQ(measured.frameNs->p99, 640);
    EXPECT_EQ(measured.queueWaitNs, (Percentiles{40, 90, 120}));
    EXPECT_EQ(results.cases.at(1).status, CaseStatus::Failed);
    EXPECT_EQ(ReadResults(WriteResults(results), "again"), results);
}

TEST(ResultsFile, RefusesClearly) {
    const auto refusal = [](const std::string& rest) {
        return RefusalOf([&] { ReadResults(R"({"format": "chikajobs-results", )" + rest + "}", "r.json"); });
    };
    EXPECT_THAT(RefusalOf([] { ReadResults("[]", "r.json"); }), HasSubstr("not a results file"));
    EXPECT_THAT(refusal(R"("version": 2)"), HasSubstr("version 2 is newer"));
    EXPECT_THAT(refusal(R"("version": 1, "cases": [{"scenario": "a", "wallNs": {"samples": [1], "processes": []}}])"),
                HasSubstr("cases[0].wallNs.processes: needs one entry for each sample"));
}

}  // namespace
}  // namespace chika::bench
