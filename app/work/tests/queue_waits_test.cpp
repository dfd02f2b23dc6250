#include "work/queue_waits.hpp"

#include "scenario/scenario_file.hpp"
#include "support/tests/testing.hpp"

namespace chika::bench {
namespace {

TEST(QueueWaits, CountFromTheFrameThePrerequisitesAndTheSubmission) {
    const Plan plan = MakePlan(ReadScenario(R"({"steps": [{"id": "a", "type": "job"},
        {"id": "b", "type": "parallelFor", "count": 2, "grain": 1, "after": "a"},
        {"id": "c", "type": "burst", "count": 2, "after": "b"}, {"id": "skipped", "type": "job", "after": "c"},
        {"type": "job", "after": "skipped"}]})"),
                               {1, 1});
    QueueWaits waits(plan);
    waits.BeginFrame(0, 100);
    *waits.Of(0, 0, 0) = {0, 101, 200};
    *waits.Of(0, 1, 0) = {0, 250, 300};
    *waits.Of(0, 1, 1) = {0, 202, 240};
    *waits.Of(0, 2, 0) = {310, 313, 400};
    *waits.Of(0, 2, 1) = {320, 324, 330};
    *waits.Of(0, 4, 0) = {0, 405, 500};
    std::vector<double> waitsNs;
    waits.MoveTo(waitsNs);
    EXPECT_THAT(waitsNs, ElementsAre(1, 2, 3, 4, 5));
    waits.MoveTo(waitsNs);
    EXPECT_EQ(waitsNs.size(), 5U);
}

TEST(QueueWaits, FollowOnlyTheFramesThatFit) {
    const auto planOf = [](const std::string& count) {
        return MakePlan(ReadScenario(R"({"frames": 3, "steps": [{"type": "burst", "count": )" + count + "}]}"), {1, 1});
    };
    const Plan plan = planOf("1e5");
    QueueWaits waits(plan);
    EXPECT_NE(waits.Of(1, 0, 99'999), nullptr);
    EXPECT_EQ(waits.Of(2, 0, 0), nullptr);
    EXPECT_FALSE(QueueWaits(planOf("3e5")).FollowsAnyFrame());
}

}  // namespace
}  // namespace chika::bench
