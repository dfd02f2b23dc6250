#include <set>

#include "measure/child.hpp"
#include "measure/interrupt.hpp"
#include "measure/process.hpp"
#include "measure/repeat.hpp"
#include "measure/turns.hpp"
#include "scenario/scenario_file.hpp"
#include "support/tests/testing.hpp"

namespace chika::bench {
namespace {

// As the first release writes it. Every later one must answer it.
constexpr std::string_view kVersion1Request =
    R"({"format": "chikajobs-request", "version": 1, "source": "a.json", "parameters": {"n": 5}, "engine": "chika", )"
    R"("threads": 2, "calibration": {"computeNs": 1.5, "memoryNs": 3}, "warmUpNs": 0, "measureNs": 0, "repetitions": 3})"
    "\n"
    R"({"frames": 2, "parameters": {"n": 1}, "steps": [{"type": "burst", "count": "$n"}]})";

std::string RequestWith(std::string_view old, std::string_view replacement) {
    std::string text(kVersion1Request);
    return text.replace(text.find(old), old.size(), replacement);
}

TEST(Protocol, AnswersVersion1) {
    EXPECT_EQ(WriteRequest(ReadRequest(kVersion1Request)), kVersion1Request);
    const Response response = ReadResponse(WriteResponse(Answer(kVersion1Request)));
    EXPECT_EQ(response.work.tasks, 10U);
    EXPECT_EQ(response.wallNs.size(), 3U);
    EXPECT_EQ(response.cpuNs.size(), 3U);
    EXPECT_GE(response.frameNs.size(), 6U);
}

TEST(Protocol, TellsWhatIsTooNewFromWhatFailed) {
    EXPECT_EQ(Answer(RequestWith("\"version\": 1", "\"version\": 2")).status, ResponseStatus::Refused);
    EXPECT_EQ(Answer(RequestWith("frames", "future")).status, ResponseStatus::Refused);
    EXPECT_EQ(Answer(RequestWith("\"chika\"", "\"future\"")).status, ResponseStatus::Unsupported);
    EXPECT_EQ(Answer(RequestWith("\"source\"", "\"future\": 1, \"source\"")).status, ResponseStatus::Ok);
    EXPECT_EQ(Ask("false", ReadRequest(kVersion1Request), 60e9).status, ResponseStatus::Failed);
    EXPECT_THAT(Ask("echo", ReadRequest(kVersion1Request), 60e9).message, HasSubstr("no valid response"));
}

TEST(Protocol, AForkedProcessAnswersAlikeAndLeavesTheScenarioAlone) {
    Request request = ReadRequest(kVersion1Request);
    Scenario scenario = ScenarioFile(request.scenarioText, request.source).Resolve(request.parameters);
    const Scenario before = scenario;
    request.scenarioText = "not read again";
    request.alreadyRead = &scenario;
    EXPECT_EQ(AskSelf(request, 60e9).work, Answer(kVersion1Request).work);
    EXPECT_EQ(scenario, before);
}

TEST(Process, PassesLargeInputAndReportsEachEnding) {
    const std::string input(1 << 20, 'x');
    EXPECT_EQ(RunProcess({"cat"}, input, 60e9).output, input);
    EXPECT_EQ(RunProcess({"sh", "-c", "exit 7"}, input, 60e9).exitStatus, 7);
    EXPECT_THAT(RunProcess({"sh", "-c", "kill -9 $$"}, "", 60e9).ending, HasSubstr("signal 9"));
    EXPECT_THAT(RunProcess({"sleep", "100"}, "", 1e6).ending, HasSubstr("hung"));
    EXPECT_THROW(RunProcess({"/nonexistent/program"}, "", 1e9), InputError);
}

// Runs the only job of a plan, but for one time in `period`.
class ForgetfulEngine : public Engine {
public:
    ForgetfulEngine(Workload& workload, int period) : m_workload(workload), m_period(period) {}
    void RunFrame(uint32_t frame) override {
        if (++m_frames % m_period != 0) m_workload.RunJob(frame, 0);
    }

private:
    Workload& m_workload;
    int m_period;
    int m_frames = 0;
};

TEST(Samples, EveryRepetitionIsVerified) {
    for (int period = 1; period <= 10; ++period) {
        Workload workload(MakePlan(ReadScenario(R"({"steps": [{"type": "job"}]})"), {1, 1}));
        ForgetfulEngine engine(workload, period);
        EXPECT_THROW(TakeSamples(workload, engine, {.warmUpNs = 0, .repetitions = 10}), VerificationError) << period;
    }
}

TEST(Samples, FrameTimesLeaveThePauseOut) {
    Workload workload(
        MakePlan(ReadScenario(R"({"frames": 3, "framePeriod": "5ms", "steps": [{"type": "job"}]})"), {1, 1}));
    ForgetfulEngine engine(workload, INT32_MAX);
    std::vector<double> frameNs;
    const RepetitionTimes times = RunRepetition(workload, engine, &frameNs);
    ASSERT_EQ(frameNs.size(), 3U);
    EXPECT_GE(times.wallNs, 15e6);
    EXPECT_DOUBLE_EQ(times.busyNs, frameNs[0] + frameNs[1] + frameNs[2]);
    EXPECT_LT(times.busyNs, times.wallNs);
}

class Turns : public testing::Test {
protected:
    // The serial engine takes 100 ns, and the others share that among their threads.
    static Response Pretend(const Request& request) {
        Response response;
        response.wallNs = response.cpuNs = {100.0 / request.threads, 100.0 / request.threads};
        return response;
    }

    Results Measure(const std::function<Response(const Request&)>& answer) {
        Results results;
        MeasureInTurns({&m_point, 1}, m_settings, {[&](const Request& request, double) { return answer(request); }},
                       results);
        return results;
    }

    Point m_point{std::make_shared<std::string>(), "a.json", "a", {}, {}, {}};
    TurnSettings m_settings{{"chika"}, {2, 4}, 2, 40, {}, {1.5, 3}};
};

TEST_F(Turns, ComeInShuffledRoundsWithOneCalibration) {
    std::string order;
    const Results results = Measure([&](const Request& request) {
        EXPECT_EQ(request.calibration, m_settings.calibration);
        order += std::to_string(request.threads);
        return Pretend(request);
    });
    ASSERT_EQ(order.size(), 120U);
    std::set<std::string> rounds;
    for (size_t i = 0; i < order.size(); i += 3) rounds.insert(order.substr(i, 3));
    EXPECT_GT(rounds.size(), 1U);
    for (const std::string& round : rounds) EXPECT_THAT(round, testing::UnorderedElementsAre('1', '2', '4'));

    ASSERT_EQ(results.cases.size(), 2U);
    EXPECT_EQ(results.cases[1].Speedup(), 4);
    EXPECT_EQ(results.cases[1].wallNs.processes.at(79), 39U);
}

TEST_F(Turns, OneFailedProcessFailsItsCaseAlone) {
    int turns = 0;
    const Results results = Measure([&](const Request& request) {
        if (request.threads == 4 && ++turns == 3) return Response::Without(ResponseStatus::Failed, "lost a task");
        return Pretend(request);
    });
    EXPECT_EQ(results.cases.at(0).status, CaseStatus::Ok);
    EXPECT_EQ(results.cases.at(1).status, CaseStatus::Failed);
    EXPECT_THAT(results.cases[1].wallNs.samples, IsEmpty());
    EXPECT_EQ(turns, 3);
}

TEST_F(Turns, AnotherChecksumThanTheSerialOneFails) {
    const Results results = Measure([](const Request& request) {
        Response response = Pretend(request);
        if (request.threads == 2) response.work.checksum = "other";
        return response;
    });
    EXPECT_EQ(results.cases.at(0).status, CaseStatus::Failed);
}

TEST_F(Turns, AnInterruptionKeepsWhatWasMeasured) {
    m_settings.engines.emplace_back("serial");
    int turns = 0;
    const Results results =
        Measure([&](const Request& request) { return ++turns > 2 ? throw Interrupted() : Pretend(request); });
    EXPECT_TRUE(results.interrupted);
    EXPECT_EQ(results.cases.size(), 2U);
}

}  // namespace
}  // namespace chika::bench
