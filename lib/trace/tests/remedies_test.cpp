#include <chika/trace.hpp>

#include "scripted_trace.hpp"

namespace chika::trace {
namespace {

using enum AdviceTopic;
using profiler::detail::QueueKind;

// Twenty frames on two threads. `script(capture, start, firstJob, frame)` adds a frame's jobs, of which the main thread
// waits for the first, and returns when they end. Times are in microseconds.
template <class Script>
Trace TwentyFrames(Script script) {
    ScriptedCapture capture;
    for (int frame = 0; frame < 20; ++frame) {
        const double start = frame * 20'000.0;
        const auto job = static_cast<uint64_t>(frame + 1) * 10;
        const double end = script(capture.On(1).At(start, Frame), start, job, frame);
        capture.On(1).At(end + 1, WaitEnd, job).At(end + 1, FrameEnd);
    }
    return ReadText(capture.On(2).Json());
}

// Eight chunks of 100 us, half on each thread.
double EvenLoop(ScriptedCapture& capture, double start, uint64_t job) {
    for (uint32_t chunk = 0; chunk < 8; ++chunk) {
        const uint32_t turn = chunk / 2;
        capture.On(1 + chunk % 2).Run(start + turn * 100, start + turn * 100 + 100, job, "", chunk + 1);
    }
    return start + 400;
}

double HealthyFrame(ScriptedCapture& capture, double start, uint64_t job, int) {
    return EvenLoop(capture.Submit(start, job, "skin").At(start, WaitBegin, job), start, job);
}

void ExpectOnly(const Trace& trace, AdviceTopic topic, const std::string& subject, std::optional<int64_t> gainUs) {
    std::vector<Advice> advice = Advise(trace, Analyze(trace), {.jobNs = 40, .stealNs = 0, .wakeNs = 0});
    std::erase_if(advice, [](const Advice& each) { return each.subject.empty(); });
    ASSERT_EQ(advice.size(), 1U);
    EXPECT_EQ(advice[0].topic, topic);
    EXPECT_EQ(advice[0].subject, subject);
    EXPECT_NEAR(advice[0].gainNs.value_or(0), gainUs.value_or(0) * 1000, gainUs.value_or(0) * 50);
    EXPECT_THAT(advice[0].gain, HasSubstr(gainUs ? "would cut" : "cannot be predicted"));
}

TEST(Remedies, AHealthyGameDrawsNone) {
    const Trace trace = TwentyFrames(HealthyFrame);
    EXPECT_THAT(Advise(trace, Analyze(trace)), IsEmpty());
}

TEST(Remedies, ALongJobThatTheMainThreadPickedUpIsNamedAndPredictionsSayThatTheyHangOnIt) {
    const Trace trace = TwentyFrames([](ScriptedCapture& capture, double start, uint64_t job, int frame) {
        if (frame % 10 != 5) return HealthyFrame(capture, start, job, frame);
        capture.Submit(start, job + 2, "skin").Submit(start, job, "draw", {job + 2}).Submit(start, job + 1, "stream");
        capture.At(start, WaitBegin, job).Run(start, start + 5000, job + 1).On(2);
        for (int chunk = 0; chunk < 8; ++chunk)
            capture.Run(start + chunk * 100, start + chunk * 100 + 100, job + 2, "", chunk + 1);
        capture.Run(start + 800, start + 801, job);
        return start + 5000;
    });
    ExpectOnly(trace, LongJobOnMainThread, "stream", 4600);
    for (const Prediction& each : Predict(trace, std::vector{2U, 32U, 64U}, {.range = Frames(trace).at(5)})) {
        EXPECT_NEAR(each.busyNs, 5'000'000, 50'000);
        EXPECT_LT(each.otherBusyNs, 900'000);
        EXPECT_THAT(each.pickUp, HasSubstr(R"(who picks up "stream")"));
    }
}

TEST(Remedies, ALongJobThatTakesTheWorkerIsToGoToTheBackgroundThoughAPumpedJobFollowsIt) {
    const Trace trace = TwentyFrames([](ScriptedCapture& capture, double start, uint64_t job, int frame) {
        if (frame % 10 == 6) capture.Run(start, start + 1, job - 8);
        if (frame % 10 != 5) return HealthyFrame(capture, start + 2, job, frame);
        capture.Submit(start, job + 1, "decode").Submit(start, job + 2, "upload", {job + 1}, SubmitValue({}, {}, 1, 1));
        capture.On(2).Run(start + 1, start + 5000, job + 1).At(start + 5000, Enqueue, job + 2);
        capture.On(1).Submit(start + 2, job, "skin").At(start + 2, WaitBegin, job);
        for (int chunk = 0; chunk < 8; ++chunk)
            capture.Run(start + 2 + chunk * 100, start + 102 + chunk * 100, job, "", chunk + 1);
        return start + 802;
    });
    ExpectOnly(trace, LongJobOnWorker, "decode", 400);
}

TEST(Remedies, TheFirstFrameAloneDrawsNone) {
    const Trace trace = TwentyFrames([](ScriptedCapture& capture, double start, uint64_t job, int frame) {
        if (frame != 0) return HealthyFrame(capture, start, job, frame);
        capture.Submit(start, job, "warm up").At(start, WaitBegin, job).Run(start, start + 9000, job);
        return start + 9000;
    });
    EXPECT_THAT(Advise(trace, Analyze(trace)), IsEmpty());
}

TEST(Remedies, ALoopWithAnAutomaticGrainIsNeverToldToTakeOne) {
    for (const double longestUs : {0.05, 600.0}) {
        const Trace trace = TwentyFrames([=](ScriptedCapture& capture, double start, uint64_t job, int) {
            capture.Submit(start, job, "sparks", {}, SubmitValue({}, {}, 0, 1) | profiler::detail::kHasAutoGrain)
                .At(start, WaitBegin, job);
            for (int chunk = 0; chunk < 100; ++chunk)
                capture.Run(start + chunk * 0.1, start + chunk * 0.1 + (chunk == 99 ? longestUs : 0.05), job, "",
                            chunk + 1);
            return start + 10 + longestUs;
        });
        for (const Advice& advice : Advise(trace, Analyze(trace)))
            EXPECT_THAT(advice.remedy, testing::Not(HasSubstr("kAutoGrain")));
    }
}

TEST(Remedies, AJobThatSometimesDominatesIsToBeSplitUnlessItWasPreempted) {
    const auto spikes = [](bool preempted) {
        return TwentyFrames([=](ScriptedCapture& capture, double start, uint64_t job, int frame) {
            const double routed = start + (frame % 10 == 7 ? 4000 : 10);
            capture.Submit(start, job + 1, "route")
                .Submit(start, job, "skin", {job + 1})
                .At(start, WaitBegin, job)
                .At(start, Start, job + 1);
            if (preempted && frame % 10 == 7) capture.At(routed, Preempted, 0, {}, 3'990'000);
            return EvenLoop(capture.At(routed, Complete, job + 1).At(routed, Enqueue, job), routed, job);
        });
    };
    ExpectOnly(spikes(false), OneJobDominates, "route", 2000);
    const Trace preempted = spikes(true);
    EXPECT_THAT(Advise(preempted, Analyze(preempted)), testing::Each(testing::Field(&Advice::subject, "")));
    EXPECT_EQ(Hitches(preempted).at(0).cause, "(preemption)");
}

TEST(Remedies, UnevenAndTooFineChunksNameTheirLoop) {
    ExpectOnly(TwentyFrames([](ScriptedCapture& capture, double start, uint64_t job, int frame) {
                   const double end = HealthyFrame(capture, start, job, frame);
                   capture.On(2).Run(end, end + 600, job, "", 9);
                   return end + 600;
               }),
               UnevenChunks, "skin", 300);
    ExpectOnly(TwentyFrames([](ScriptedCapture& capture, double start, uint64_t job, int) {
                   capture.Submit(start, job, "sparks").At(start, WaitBegin, job);
                   for (int chunk = 0; chunk < 100; ++chunk)
                       capture.Run(start + chunk * 0.1, start + chunk * 0.1 + 0.05, job, "", chunk + 1);
                   return start + 10;
               }),
               JobsTooFine, "sparks", std::nullopt);
}

// The two threads take turns at a lock that each chunk holds throughout.
Trace LockedChunks(bool known) {
    return TwentyFrames([=](ScriptedCapture& capture, double start, uint64_t job, int) {
        capture.Submit(start, job, "cull").At(start, WaitBegin, job);
        for (int chunk = 0; chunk < 8; ++chunk) {
            const double locked = start + chunk * 100;
            const double waited = chunk == 0 ? 0 : 100;
            capture.On(1 + chunk % 2).At(locked - waited, Start, job, "", chunk + 1);
            if (known && chunk > 0)
                capture.At(locked - waited, LockWaitBegin, 0, "list", 1).At(locked, LockWaitEnd, 0, "list", 1);
            if (known) capture.At(locked, LockAcquire, 0, "list", 1).At(locked + 99.9, LockRelease, 0, "list", 1);
            if (!known && chunk > 0) capture.At(locked, Blocked, 0, {}, 100'000);
            capture.At(locked + 100, Complete, job);
        }
        return start + 800;
    });
}

TEST(Remedies, AKnownLockIsNamedAndModelledAndAnUnknownOneSuspected) {
    const Trace trace = LockedChunks(true);
    ExpectOnly(trace, LockContention, "list", 400);
    EXPECT_EQ(Analyze(trace).locks.at(0).holder, "cull");
    for (const Prediction& each : Predict(trace, std::vector{1U, 8U}, {.costs = {0, 0, 0, 0}}))
        EXPECT_NEAR(each.frameNs, 800'000, 2000);

    ExpectOnly(LockedChunks(false), LockContention, "cull", std::nullopt);
    EXPECT_NEAR(Predict(LockedChunks(false), std::vector{1U}).at(0).frameNs, 1'500'000, 5000);
}

// One loop on two threads, whose first chunks on the worker are each blocked for half their time.
std::vector<AdviceTopic> TopicsForBlockedChunks(int blockedChunks, double chunkUs) {
    constexpr int kTurns = 6;
    ScriptedCapture capture;
    capture.On(1).Submit(0, 1, "cull").At(0, WaitBegin, 1);
    for (int turn = 0; turn < kTurns; ++turn) {
        const double start = turn * chunkUs;
        capture.On(1).Run(start, start + chunkUs, 1, "", 2 * turn + 1);
        capture.On(2).At(start, Start, 1, "", 2 * turn + 2);
        if (turn < blockedChunks) capture.At(start + chunkUs / 2, Blocked, 0, {}, static_cast<uint32_t>(chunkUs * 500));
        capture.At(start + chunkUs, Complete, 1);
    }
    const Trace trace = ReadText(capture.On(1).At(kTurns * chunkUs, WaitEnd, 1).Json());
    std::vector<AdviceTopic> topics;
    for (const Advice& each : Advise(trace, Analyze(trace))) topics.push_back(each.topic);
    return topics;
}

TEST(Remedies, PageFaultsAreNotTakenForALock) {
    EXPECT_THAT(TopicsForBlockedChunks(6, 5000), testing::Contains(LockContention));
    EXPECT_THAT(TopicsForBlockedChunks(1, 5000), testing::Not(testing::Contains(LockContention)));
    EXPECT_THAT(TopicsForBlockedChunks(6, 60), testing::Not(testing::Contains(LockContention)));
}

// The loop reads that resource, unless it is null.
Trace AudioBeforeTheLoop(const char* resource) {
    return TwentyFrames([=](ScriptedCapture& capture, double start, uint64_t job, int) {
        capture.Submit(start, job + 1, "audio")
            .Submit(start, job, "skin", {job + 1})
            .At(start, WaitBegin, job)
            .At(start, Start, job + 1);
        capture.At(start + 1, Write, 0, "voices");
        capture.At(start + 190, Complete, job + 1).At(start + 190, Enqueue, job).At(start + 190, Start, job, "", 9);
        if (resource != nullptr) capture.At(start + 190, Read, 0, resource);
        return EvenLoop(capture.At(start + 190, Complete, job), start + 190, job);
    });
}

TEST(Remedies, ACostlyDependencyIsNamedOnlyIfItsEndsDeclareDataAndShareNone) {
    const Trace trace = AudioBeforeTheLoop("bones");
    ExpectOnly(trace, NeedlessDependency, "audio:skin", 90);
    const PredictOptions without{.costs = {0, 0, 0, 0}, .without = {{"audio", "skin"}}};
    EXPECT_LE(Predict(trace, std::vector{2U}, without).at(0).frameNs, 501'000);
    EXPECT_THROW(Predict(trace, std::vector{2U}, {.without = {{"skin", "audio"}}}), TraceError);

    for (const char* resource : {"voices", static_cast<const char*>(nullptr)}) {
        const Trace needed = AudioBeforeTheLoop(resource);
        EXPECT_THAT(Advise(needed, Analyze(needed)),
                    testing::Each(testing::Field(&Advice::topic, testing::Ne(NeedlessDependency))));
    }
}

// A graph that is one chain of six nodes of 100 us, each of which writes one resource.
Trace ChainOfNodes(const std::array<const char*, 6>& resources) {
    return TwentyFrames([=](ScriptedCapture& capture, double start, uint64_t run, int) {
        constexpr uint64_t kNode =
            SubmitValue(QueueKind::Local, profiler::detail::JobKind::Plain, 0, 1) | profiler::detail::kIsGraphNode;
        capture.Submit(start, run, "graph").At(start, WaitBegin, run).Run(start, start, run);
        for (uint32_t index = 0; index < resources.size(); ++index) {
            const uint64_t node = run + 1 + index;
            const double at = start + 100 * index;
            capture.At(at, SubmitReady, node, "node " + std::to_string(index), kNode).At(at, Parent, node, {}, run);
            if (index > 0) capture.At(at, Dependency, node, {}, node - 1);
            capture.At(at, Start, node).At(at + 1, Write, 0, resources[index]).At(at + 100, Complete, node);
        }
        return start + 600;
    });
}

TEST(Remedies, RemovingAGraphsDependencyFreesAllTheNodesAroundItThatShareNoData) {
    ExpectOnly(ChainOfNodes({"a", "a", "a", "b", "b", "b"}), NeedlessDependency, "node 2:node 3", 300);
    // Nodes 0 and 3 share data, so only the edge from 2 to 3 kept them in order.
    const Trace linked = ChainOfNodes({"b", "a", "a", "b", "b", "b"});
    ExpectOnly(linked, NeedlessDependency, "node 2:node 3", 200);
    // A prediction ignores declarations: the node still waits for the prerequisites of the one that it was freed from.
    const PredictOptions without{.costs = {0, 0, 0, 0}, .without = {{"node 2", "node 3"}}};
    EXPECT_NEAR(Predict(linked, std::vector{2U}, without).at(0).frameNs, 500'000, 2000);
}

TEST(Remedies, ALongJobIsNamedThoughTheSimulationPutsItsWholeDelayIntoOneOfItsFrames) {
    const Trace trace = TwentyFrames([](ScriptedCapture& capture, double start, uint64_t job, int frame) {
        if (frame % 10 < 5 || frame % 10 > 7) return HealthyFrame(capture, start, job, frame);
        // The job is mostly preempted, which the simulation leaves out. So it slows three frames, but one when
        // simulated.
        if (frame % 10 == 5) capture.Submit(start, job + 1, "decode").On(2).At(start, Start, job + 1).On(1);
        capture.Submit(start, job, "skin").At(start, WaitBegin, job);
        for (uint32_t chunk = 0; chunk < 8; ++chunk)
            capture.Run(start + chunk * 100, start + chunk * 100 + 100, job, "", chunk + 1);
        if (frame % 10 == 7)
            capture.On(2).At(start + 900, Preempted, 0, {}, 30'000'000).At(start + 900, Complete, job - 19);
        return start + 800;
    });
    ExpectOnly(trace, LongJobOnWorker, "decode", 133);
}

}  // namespace
}  // namespace chika::trace
