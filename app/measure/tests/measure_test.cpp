#include "measure/child.hpp"
#include "measure/repeat.hpp"
#include "scenario/scenario_file.hpp"
#include "support/platform/process.hpp"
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
}

TEST(Protocol, AProgramThatFailsOrSpeaksNonsenseFailsItsCase) {
    NeedPosix();
    EXPECT_EQ(Ask("false", ReadRequest(kVersion1Request), 60e9).status, ResponseStatus::Failed);
    EXPECT_THAT(Ask("echo", ReadRequest(kVersion1Request), 60e9).message, HasSubstr("no valid response"));
}

TEST(Protocol, AForkedProcessAnswersAlikeAndLeavesTheScenarioAlone) {
    NeedPosix();
    Request request = ReadRequest(kVersion1Request);
    Scenario scenario = ScenarioFile(request.scenarioText, request.source).Resolve(request.parameters);
    const Scenario before = scenario;
    request.scenarioText = "not read again";
    request.alreadyRead = &scenario;
    EXPECT_EQ(AskSelf(request, 60e9).work, Answer(kVersion1Request).work);
    EXPECT_EQ(scenario, before);
}

TEST(Process, PassesLargeInputAndReportsEachEnding) {
    NeedPosix();
    const std::string input(1 << 20, 'x');
    EXPECT_EQ(RunProcess({"cat"}, {60e9}, input).output, input);
    EXPECT_EQ(RunProcess({"sh", "-c", "exit 7"}, {60e9}, input).exitStatus, 7);
    EXPECT_THAT(RunProcess({"sh", "-c", "kill -9 $$"}, {60e9}).ending, HasSubstr("signal 9"));
    EXPECT_THAT(RunProcess({"sleep", "100"}, {1e6}).ending, HasSubstr("hung"));
    EXPECT_THROW(RunProcess({"/nonexistent/program"}, {1e9}), InputError);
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

}  // namespace
}  // namespace chika::bench
