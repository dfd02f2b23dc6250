#include <chika/trace/advice.hpp>

#include "scripted_trace.hpp"

namespace chika::trace {
namespace {

using enum AdviceTopic;

struct Workload {
    double jobUs = 20;
    uint32_t threadsUsed = 2;
    double queuedUs = 0.1;
    bool stolen = false;
    uint8_t target = 0;
};

// Two threads, of which some run a hundred jobs each, back to back.
std::vector<AdviceTopic> TopicsFor(const Workload& workload) {
    ScriptedCapture capture;
    const uint64_t submit = SubmitValue({}, {}, workload.target, 1);
    for (uint32_t thread = 1; thread <= workload.threadsUsed; ++thread) {
        capture.On(thread);
        const auto startOf = [&](int index) { return 1 + workload.queuedUs + index * workload.jobUs * 1.05; };
        for (int index = 0; index < 100; ++index) {
            const uint64_t job = thread * 1000 + index;
            capture.Submit(startOf(index) - workload.queuedUs, job, "work", {}, submit);
            if (workload.stolen) capture.At(startOf(index), Steal, job, {}, 3 - thread);
            capture.Run(startOf(index), startOf(index) + workload.jobUs, job);
        }
        auto& events = capture.Thread().events;
        std::stable_sort(events.begin(), events.end(), [](auto& a, auto& b) { return a.timeNs < b.timeNs; });
    }
    const Trace trace = ReadText(capture.On(2).Json());
    std::vector<AdviceTopic> topics;
    for (const Advice& advice : Advise(trace, Analyze(trace))) topics.push_back(advice.topic);
    return topics;
}

TEST(Advice, EachFaultDrawsItsOwnAndAHealthyRunNone) {
    EXPECT_THAT(TopicsFor({}), IsEmpty());
    EXPECT_THAT(TopicsFor({.stolen = true}), IsEmpty());
    EXPECT_THAT(TopicsFor({.jobUs = 0.2, .queuedUs = 0.001}), ElementsAre(JobsTooFine));
    EXPECT_THAT(TopicsFor({.jobUs = 1, .stolen = true}), ElementsAre(TooManySteals));
    EXPECT_THAT(TopicsFor({.threadsUsed = 1}), ElementsAre(WorkersIdle, ParallelDidNotPay));
    EXPECT_THAT(TopicsFor({.threadsUsed = 1, .queuedUs = 500}), ElementsAre(QueueBottleneck, ParallelDidNotPay));
    EXPECT_THAT(TopicsFor({.threadsUsed = 1, .queuedUs = 500, .target = 1}), Contains(QueueBottleneck));
}

TEST(Advice, BackgroundWorkBesideTheMainThreadsOwnIsHealthy) {
    ScriptedCapture capture;
    capture.Submit(0, 1, "load").Submit(1, 2, "parse", {1}).On(2).Run(2, 5000, 1).Run(5001, 9000, 2);
    const Trace trace = ReadText(capture.Json());
    EXPECT_THAT(Advise(trace, Analyze(trace)), IsEmpty());
}

TEST(Advice, SaysWhatATraceLacks) {
    ScriptedCapture capture;
    capture.Run(0, 1, 1).Run(2, 3, 2).stretch.droppedEvents = 1234;
    EXPECT_THAT(Limitations(ReadText(capture.Json())),
                ElementsAre(HasSubstr("dropped 1,234 events"), HasSubstr("no dependencies")));
    capture.At(3, Dependency, 2, {}, 1).stretch.droppedEvents = 0;
    EXPECT_THAT(Limitations(ReadText(capture.Json())), IsEmpty());
    EXPECT_THAT(Limitations(ReadText(R"([{"ph":"X","ts":0,"dur":1}])")), Contains(HasSubstr("another tool")));
}

}  // namespace
}  // namespace chika::trace
