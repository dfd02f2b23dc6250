#include "engines/registry.hpp"
#include "measure/repeat.hpp"
#include "scenario/scenario_file.hpp"
#include "scenario/words.hpp"
#include "scenario/writer.hpp"
#include "support/files.hpp"
#include "support/tests/testing.hpp"

namespace chika::bench {
namespace {

// Verified, as every run is.
Response RunOn(std::string_view engineName, uint32_t threads, const Scenario& scenario, bool queueWaits = false) {
    Workload workload(MakePlan(scenario, {2, 4}));
    const auto engine = FindEngine(engineName).create(workload, threads);
    return TakeSamples(workload, *engine, {.warmUpNs = 0, .repetitions = 1, .queueWaits = queueWaits});
}

double CounterOf(const Response& response, std::string_view name) {
    return std::ranges::find(response.statistics, name, &Statistics::value_type::first)->second;
}

void ExpectEnginesAgree(const Scenario& scenario, std::initializer_list<uint32_t> threadCounts) {
    const WorkDone serial = RunOn(kSerialEngine, 1, scenario).work;
    for (const EngineKind& kind : Engines()) {
        for (const uint32_t threads : threadCounts) {
            try {
                EXPECT_EQ(RunOn(kind.name, threads, scenario).work, serial) << kind.name << " on " << threads;
            } catch (const Unsupported&) {
                EXPECT_NE(kind.name, kChikaEngine);
            } catch (const VerificationError& error) {
                ADD_FAILURE() << kind.name << " on " << threads << ": " << error.what() << '\n'
                              << WriteScenario(scenario);
            }
        }
    }
}

Scenario RandomScenario(uint64_t seed) {
    Random random(seed);
    const auto rarely = [&](uint32_t choices) { return random.Below(3) == 0 ? random.Below(choices) : 0; };
    Scenario scenario;
    scenario.seed = seed;
    scenario.frames = 1 + random.Below(4);
    scenario.scheduler.jobCapacity = 1;
    for (uint32_t i = 0, steps = 1 + random.Below(6); i < steps; ++i) {
        Step& step = scenario.steps.emplace_back();
        step.id = std::to_string(i);
        step.type = static_cast<StepType>(random.Below(std::size(kStepTypeWords)));
        step.work.timeNs = random.Below(500);
        step.count = 1 + random.Below(40);
        step.grain = 1 + random.Below(8);
        step.autoGrain = step.type == StepType::ParallelFor && step.grain % 2 == 1 && seed % 3 != 0;
        if (step.autoGrain) step.grain = 1;
        step.depth = 1 + random.Below(3);
        step.width = 1U << random.Below(5);
        step.fanout = 1 + random.Below(3);
        if (step.type == StepType::Dag)
            step.pattern = static_cast<Pattern>(random.Below(static_cast<uint32_t>(Pattern::Frame)));
        if (step.type == StepType::Burst) step.from = static_cast<BurstSource>(random.Below(3));
        if (step.from == BurstSource::Outside) step.submitters = 1 + random.Below(3);
        for (uint32_t earlier = 0; earlier < i; ++earlier) {
            if (random.Below(2) == 0) step.after.push_back(earlier);
        }
        step.prebuilt = step.type == StepType::Dag && seed % 4 == 0;
        // Half keep to what every scheduler has.
        if (seed % 2 == 0) continue;
        step.traits = {static_cast<Target>(rarely(4)), static_cast<Priority>((1 + rarely(3)) % 3),
                       static_cast<FailurePolicy>(random.Below(3)), rarely(2) == 1};
        step.background = random.Below(4) == 0;
        step.every = 1 + rarely(3);
    }
    return scenario;
}

TEST(Engines, AgreeOnRandomScenarios) {
    for (uint64_t seed = 0; seed < 120; ++seed) {
        SCOPED_TRACE(seed);
        ExpectEnginesAgree(RandomScenario(seed), {1, 2, 5});
    }
}

// Turns a dag into nodes of which some are loops, take a lock or have traits of their own.
void AddRandomNodes(Step& step, bool hasTraits, Random& random) {
    step.pattern.reset();
    for (uint32_t i = 0, nodes = 1 + random.Below(6); i < nodes; ++i) {
        Node& node = step.nodes.emplace_back(Node{std::to_string(i), "", step.work, step.traits, {}});
        for (uint32_t earlier = 0; earlier < i; ++earlier) {
            if (random.Below(2) == 0) node.after.push_back(earlier);
        }
        if (random.Below(4) == 0) node.lock = "Heap";
        if (hasTraits && !step.thread && random.Below(3) == 0)
            node.traits.target = static_cast<Target>(random.Below(4));
        if (random.Below(2) == 0) continue;
        node.count = 1 + random.Below(20);
        node.autoGrain = random.Below(2) == 0;
        if (!node.autoGrain) node.grain = 1 + random.Below(4);
    }
}

Scenario RandomScenarioWithThreads(uint64_t seed) {
    Scenario scenario = RandomScenario(seed);
    Random random(~seed);
    scenario.threads = {"Render", "Audio"};
    for (Step& step : scenario.steps) {
        if (random.Below(3) == 0) {
            step.thread = random.Below(2);
            step.background = false;
            step.from = BurstSource::MainThread;
            step.submitters = 1;
            step.traits.target = Target::AnyWorker;
        }
        if (random.Below(3) == 0) step.afterPrevious = {random.Below(static_cast<uint32_t>(scenario.steps.size()))};
        if (random.Below(4) == 0) step.chance = 0.5;
        if (random.Below(4) == 0) step.lock = "Heap";
        if (step.type == StepType::Dag) AddRandomNodes(step, seed % 2 == 1, random);
    }
    return scenario;
}

TEST(Engines, AgreeOnRandomScenariosWithThreadsOfTheirOwn) {
    for (uint64_t seed = 0; seed < 120; ++seed) {
        SCOPED_TRACE(seed);
        ExpectEnginesAgree(RandomScenarioWithThreads(seed), {1, 3});
    }
}

TEST(Engines, AllThePeersPlayTheExampleGame) {
    Scenario scenario = ReadScenario(ReadFile(CHIKA_SOURCE_DIR "/scenarios/example-game.json"));
    scenario.frames = 3;
    scenario.framePeriodNs = 0;
    for (Step& step : scenario.steps) {
        for (Node& node : step.nodes) node.work.timeNs /= 1000;
    }
    const WorkDone ours = RunOn(kChikaEngine, 2, scenario).work;
    for (const EngineKind& kind : Engines()) {
        if (kind.library.empty()) continue;
        EXPECT_EQ(RunOn(kind.name, 2, scenario).work, ours) << kind.name;
    }
}

// Results are compared across releases and machines, so these figures may never change.
TEST(Engines, DoTheSameWorkAsVersion1Did) {
    const Scenario scenario = ReadScenario(ReadFile(CHIKA_SOURCE_DIR "/app/scenario/tests/scenario-v1.json"));
    const WorkDone work = RunOn(kSerialEngine, 1, scenario).work;
    EXPECT_EQ(work.tasks, 3U * (7 + 3 + 13 + 40 + 27 + 1) + 2 * 50);
    EXPECT_EQ(work.failedTasks, 3U);
    EXPECT_EQ(work.skippedTasks, 3U);
    EXPECT_EQ(work.workNs, 36324);
    EXPECT_EQ(work.checksum, "a7c61e3840d3f803");
    ExpectEnginesAgree(scenario, {1, 2, 3, 17});
}

TEST(Engines, RunAPrebuiltGraphInEveryFrameOrSayWhyNot) {
    const Scenario scenario = ReadScenario(R"({"frames": 3, "steps": [{"id": "a", "type": "job"},
        {"id": "b", "type": "dag", "pattern": "stencil", "width": 4, "depth": 5, "prebuilt": true, "after": "a"},
        {"type": "burst", "count": 3, "after": "b"}]})");
    for (const EngineKind& kind : Engines()) {
        if (kind.name == "openmp" || kind.name == "reference") {
            EXPECT_THROW(RunOn(kind.name, 2, scenario), Unsupported);
        } else {
            EXPECT_EQ(RunOn(kind.name, 2, scenario).work.tasks, 3U * 24) << kind.name;
        }
    }
}

TEST(Engines, ThePeersSkipNoShippedScenarioThatTheyCanExpress) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(CHIKA_SOURCE_DIR "/scenarios")) {
        if (!entry.is_regular_file() || entry.path().parent_path().filename() == "schema") continue;
        const ScenarioFile file(ReadFile(entry.path().string()), entry.path().string());
        for (const Parameters& point : file.Points()) {
            Workload workload(MakePlan(file.Resolve(point), {2, 4}));
            const Step& first = workload.GetPlan().steps[0].settings;
            const bool isBeyondOpenMp = first.from == BurstSource::Outside || first.prebuilt;
            for (const EngineKind& kind : Engines()) {
                if (kind.library.empty() || (isBeyondOpenMp && kind.name == "openmp")) continue;
                EXPECT_NO_THROW(kind.create(workload, 2)) << entry.path() << " on " << kind.name;
            }
        }
    }
}

TEST(Engines, ThePeersSayWhatTheyEmulate) {
    for (const auto& [name, emulated] :
         {std::pair("game-frame", "main-thread tasks in the background"), {"asset-loading", "failures"}}) {
        const Scenario scenario = ReadScenario(ReadFile(CHIKA_SOURCE_DIR "/scenarios/" + std::string(name) + ".json"));
        const Response ours = RunOn(kChikaEngine, 2, scenario);
        EXPECT_THAT(ours.emulated, IsEmpty());
        for (const EngineKind& kind : Engines()) {
            if (kind.library.empty()) continue;
            const Response theirs = RunOn(kind.name, 2, scenario);
            EXPECT_EQ(theirs.work, ours.work) << kind.name;
            EXPECT_THAT(theirs.emulated, testing::Contains(HasSubstr(emulated))) << kind.name;
        }
    }
}

TEST(Engines, AgreeOnFrameShapedGraphs) {
    for (const int seed : {1, 2, 3}) {
        const Scenario scenario = ReadScenario(R"({"frames": 3, "seed": )" + std::to_string(seed) +
                                               R"(, "steps": [{"type": "dag", "pattern": "frame", "width": 8}]})");
        ExpectEnginesAgree(scenario, {1, 4});
        EXPECT_GE(RunOn("reference", 2, scenario).work.tasks, 3U * (2 + 6));
    }
}

// On one thread, one of two jobs that are ready together must wait for the other.
TEST(Engines, MeasureQueueWaits) {
    const Scenario scenario = ReadScenario(R"({"steps": [
        {"type": "dag", "nodes": [{"id": "a"}, {"id": "b"}], "work": {"time": "2ms", "kernel": "sleep"}}]})");
    for (const EngineKind& kind : Engines()) {
        const auto waits = RunOn(kind.name, 1, scenario, true).queueWaitNs;
        EXPECT_EQ(waits && waits->max >= 2e6, kind.name != kSerialEngine) << kind.name;
    }
}

TEST(ChikaEngine, ReportsTheStatisticsOfOneRepetition) {
    const Response response = RunOn(kChikaEngine, 2, ReadScenario(R"({"frames": 2, "steps": [
        {"type": "parallelFor", "count": 10, "grain": 4}, {"type": "burst", "count": 20}, {"type": "forkJoin", "depth": 3},
        {"type": "dag", "nodes": [{"id": "a", "fail": true}, {"after": "a"}, {"after": "a", "failurePolicy": "propagate"}]}]})"));
    EXPECT_EQ(CounterOf(response, "submittedJobs"), 2 * (1 + 20 + 8 + 3));
    EXPECT_EQ(CounterOf(response, "executedChunks"), 2 * 3);
    EXPECT_EQ(CounterOf(response, "failedJobs"), 2 * 2);
    EXPECT_EQ(CounterOf(response, "cancelledJobs"), 2 * 1);
}

TEST(ChikaEngine, RunsAWorkloadLargerThanThePool) {
    const Response response = RunOn(kChikaEngine, 1, ReadScenario(R"({"scheduler": {"jobCapacity": 16}, "steps": [
        {"type": "burst", "count": 3000}, {"type": "dag", "pattern": "chain", "depth": 3000}]})"));
    EXPECT_EQ(CounterOf(response, "completedJobs"), 6000);
    EXPECT_EQ(CounterOf(response, "rejectedJobs"), 0);
}

}  // namespace
}  // namespace chika::bench
