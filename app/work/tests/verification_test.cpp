#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <thread>

#include "results/summary.hpp"
#include "scenario/scenario_file.hpp"
#include "support/tests/testing.hpp"
#include "work/costs.hpp"
#include "work/workload.hpp"

namespace chika::bench {
namespace {

Plan PlanOf(const std::string& text) {
    return MakePlan(ReadScenario(text), {1, 1});
}

// A faulty engine is a list of tasks that has been tampered with.
struct TaskRun {
    uint32_t frame, vertex, task;
};

std::vector<TaskRun> CorrectOrder(const Plan& plan) {
    std::vector<TaskRun> order;
    for (uint32_t frame = 0; frame < plan.frames; ++frame) {
        for (uint32_t index = 0; index < plan.vertices.size(); ++index) {
            const Vertex& vertex = plan.vertices[index];
            const uint32_t tasks = plan.TasksOf(vertex);
            for (uint32_t task = 0; task < tasks; ++task) order.push_back({frame, index, task});
        }
    }
    return order;
}

void RunInOrder(Workload& workload, const std::vector<TaskRun>& order) {
    for (const TaskRun& run : order) {
        try {
            if (workload.GetPlan().vertices[run.vertex].IsGroup()) {
                workload.RunTask(run.frame, run.vertex, run.task);
            } else {
                workload.RunJob(run.frame, run.vertex);
            }
        } catch (const PlannedFailure&) {
            continue;
        }
    }
}

std::string FaultIn(Workload& workload, const std::vector<TaskRun>& order) {
    workload.BeginRepetition();
    RunInOrder(workload, order);
    try {
        workload.VerifyRepetition();
    } catch (const VerificationError& error) {
        return error.what();
    }
    return "";
}

class Verification : public testing::Test {
protected:
    Workload m_workload{PlanOf(R"({"frames": 2, "steps": [
        {"id": "loop", "type": "parallelFor", "count": 10, "grain": 3},
        {"id": "grid", "type": "dag", "pattern": "stencil", "width": 9, "depth": 2, "after": "loop"},
        {"id": "wide", "type": "dag", "pattern": "chain", "width": 9, "depth": 1, "after": "grid"},
        {"id": "fork", "type": "forkJoin", "depth": 2, "after": "wide"},
        {"id": "burst", "type": "burst", "count": 3, "after": "fork"},
        {"id": "end", "type": "job", "after": "burst", "target": "mainThread"}]})")};
    const Plan& m_plan = m_workload.GetPlan();
    const std::vector<TaskRun> m_order = CorrectOrder(m_plan);
};

TEST_F(Verification, CatchesEveryLostOrRepeatedTask) {
    for (size_t i = 0; i < m_order.size(); ++i) {
        ASSERT_EQ(FaultIn(m_workload, m_order), "");
        std::vector<TaskRun> lost = m_order;
        lost.erase(lost.begin() + i);
        EXPECT_THAT(FaultIn(m_workload, lost), HasSubstr(m_plan.steps[m_plan.vertices[m_order[i].vertex].step].label));
        std::vector<TaskRun> repeated = m_order;
        repeated.push_back(m_order[i]);
        EXPECT_NE(FaultIn(m_workload, repeated), "") << i;
    }
}

TEST_F(Verification, CatchesATaskRunInPlaceOfAnother) {
    std::vector<TaskRun> order = m_order;
    order[1] = order[0];
    EXPECT_THAT(FaultIn(m_workload, order), HasSubstr("step 'loop' of frame 0, a task started before"));
}

// A correct run goes first each time, so the tokens that it leaves must not pass for this run's.
TEST_F(Verification, CatchesEveryTaskThatStartsBeforeItsLastPrerequisite) {
    ASSERT_EQ(std::ranges::count(m_plan.vertices, VertexKind::Join, &Vertex::kind), 1);
    for (size_t i = 0; i < m_order.size(); ++i) {
        const auto prerequisites = m_plan.PrerequisitesOf(m_plan.vertices[m_order[i].vertex]);
        if (prerequisites.empty()) continue;
        size_t last = i;
        while (std::ranges::count(prerequisites, m_order[last].vertex) == 0) --last;
        std::vector<TaskRun> early = m_order;
        std::rotate(early.begin() + last, early.begin() + i, early.begin() + i + 1);
        ASSERT_EQ(FaultIn(m_workload, m_order), "");
        EXPECT_THAT(FaultIn(m_workload, early), HasSubstr("started before")) << i;
    }
}

TEST_F(Verification, CatchesAFrameThatEndsEarly) {
    m_workload.BeginRepetition();
    RunInOrder(m_workload, {m_order.begin(), m_order.begin() + m_order.size() / 2 - 1});
    EXPECT_THROW(m_workload.VerifyFrame(0), VerificationError);
}

TEST_F(Verification, CatchesAMainThreadTaskOnAnotherThread) {
    std::string fault;
    std::thread([&] { fault = FaultIn(m_workload, m_order); }).join();
    EXPECT_THAT(fault, HasSubstr("step 'end', a main-thread task ran on another thread"));
}

TEST(PreviousFrame, ATaskThatDoesNotWaitForItIsCaught) {
    Workload workload(PlanOf(R"({"frames": 2, "threads": "Render", "steps": [
        {"id": "submit", "type": "job", "afterPrevious": "draw"}, {"id": "draw", "type": "job", "on": "Render"}]})"));
    EXPECT_EQ(FaultIn(workload, {{0, 0, 0}, {0, 1, 0}, {1, 0, 0}, {1, 1, 0}}), "");
    EXPECT_THAT(FaultIn(workload, {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {1, 1, 0}}), HasSubstr("'submit' of frame 1"));
}

TEST(LoopsInADag, ANodeThatStartsBeforeTheLastChunkIsCaught) {
    Workload workload(PlanOf(R"({"steps": [{"type": "dag", "nodes": [
        {"count": 4, "grain": 2, "writes": "x"}, {"count": 1}, {"reads": "x"}]}]})"));
    EXPECT_EQ(FaultIn(workload, {{0, 0, 0}, {0, 0, 1}, {0, 2, 0}, {0, 1, 0}}), "");
    EXPECT_THAT(FaultIn(workload, {{0, 0, 0}, {0, 1, 0}, {0, 2, 0}, {0, 0, 1}}), HasSubstr("started before"));
}

TEST(Chance, PicksThatShareOfTheFramesByTheSeed) {
    const auto framesOf = [](int seed) {
        const Plan plan = PlanOf(fmt::format(
            R"({{"seed": {}, "frames": 1000, "steps": [{{"type": "job", "chance": 0.02, "every": 2}}]}})", seed));
        std::vector<uint32_t> frames;
        for (uint32_t frame = 0; frame < plan.frames; ++frame) {
            if (plan.steps[0].StartsIn(frame)) frames.push_back(frame);
        }
        return frames;
    };
    EXPECT_EQ(framesOf(1).size(), 10U);
    EXPECT_TRUE(std::ranges::all_of(framesOf(1), [](uint32_t frame) { return frame % 2 == 0; }));
    EXPECT_EQ(framesOf(1), framesOf(1));
    EXPECT_NE(framesOf(1), framesOf(2));
}

TEST(Failures, ATaskThatShouldHaveBeenCancelledIsCaught) {
    Workload workload(
        PlanOf(R"({"steps": [{"id": "a", "type": "job", "fail": true}, {"id": "b", "type": "job", "after": "a"}]})"));
    EXPECT_EQ(FaultIn(workload, {{0, 0, 0}}), "");
    EXPECT_THAT(FaultIn(workload, CorrectOrder(workload.GetPlan())), HasSubstr("1 task ran instead of 0"));
}

TEST(Checksum, IgnoresTheOrderOfTheFileButNotItsEdges) {
    const auto checksum = [](const char* nodes) {
        Workload workload(PlanOf(fmt::format(R"({{"steps": [{{"type": "dag", "nodes": [{}]}}]}})", nodes)));
        EXPECT_EQ(FaultIn(workload, CorrectOrder(workload.GetPlan())), "");
        return workload.Done().checksum;
    };
    const std::string first = checksum(R"({"id": "a"}, {"id": "b"}, {"id": "c", "after": "a"})");
    EXPECT_EQ(checksum(R"({"id": "b"}, {"id": "c", "after": "a"}, {"id": "a"})"), first);
    EXPECT_NE(checksum(R"({"id": "a"}, {"id": "b"}, {"id": "c", "after": "b"})"), first);
}

TEST(Costs, HaveTheStatedMeanAndShape) {
    const auto draw = [](Distribution distribution) {
        Random random(1);
        std::vector<double> costs(50'000);
        for (double& cost : costs) cost = DrawCost({1000, 0.8, Kernel::Compute, distribution}, random);
        EXPECT_NEAR(std::reduce(costs.begin(), costs.end()) / costs.size(), 1000, 15);
        return costs;
    };
    EXPECT_NEAR(Quantile(draw(Distribution::Uniform), 0.25), 600, 15);
    EXPECT_NEAR(Median(draw(Distribution::Lognormal)), 1000 * std::exp(-0.32), 15);
}

// An item is one and a half iterations.
TEST(Costs, AddUpToTheSameAtEveryGrain) {
    const auto total = [](int grain, const char* distribution) {
        const Plan plan =
            MakePlan(ReadScenario(fmt::format(R"({{"steps": [{{"type": "parallelFor", "count": 1000, "grain": {},
            "work": {{"time": "3ns", "distribution": "{}"}}}}]}})",
                                              grain, distribution)),
                     {2, 1});
        const Group& loop = plan.groups[0];
        uint64_t sum = loop.lastAmount;
        for (uint32_t task = 0; task + 1 < loop.tasks; ++task) {
            sum += loop.amounts.empty() ? plan.vertices[0].AmountOf(task) : loop.amounts[task];
        }
        EXPECT_EQ(Workload(plan).Amounts()[0], sum);
        return sum;
    };
    for (const int grain : {1, 7, 999, 5000}) {
        EXPECT_EQ(total(grain, "fixed"), 1500U);
        EXPECT_NEAR(total(grain, "lognormal"), total(1000, "lognormal"), 1);
    }
}

TEST(AutoGrain, TasksAndChecksumFollowTheItemsAndAWrongRangeIsFound) {
    for (const char* work : {R"("3ns")", R"({"time": "3ns", "distribution": "uniform"})"}) {
        const std::string text =
            R"({"steps": [{"type": "parallelFor", "count": 100, "grain": "Auto", "work": )" + std::string(work) + "}]}";
        const auto run = [&](std::initializer_list<std::pair<uint32_t, uint32_t>> ranges) {
            Workload workload(PlanOf(text));
            for (const auto& [begin, end] : ranges) workload.RunItems(0, 0, begin, end);
            workload.VerifyRepetition();
            return workload.Done();
        };
        EXPECT_EQ(run({{0, 100}}).tasks, 100U);
        EXPECT_EQ(run({{0, 100}}), run({{99, 100}, {0, 7}, {7, 99}}));
        EXPECT_THROW(run({{0, 50}, {51, 100}}), VerificationError);
        EXPECT_THROW(run({{0, 51}, {50, 99}}), VerificationError);
    }
    EXPECT_THAT(RefusalOf([] { PlanOf(R"({"steps": [{"type": "parallelFor", "count": 1, "grain": "fine"}]})"); }),
                HasSubstr("a number or \"auto\""));
}

}  // namespace
}  // namespace chika::bench
