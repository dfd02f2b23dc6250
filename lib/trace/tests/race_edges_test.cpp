// The search for races at the edges of a record, where part of what orders two accesses is missing.
#include <chika/trace.hpp>

#include "scripted_trace.hpp"

namespace chika::trace {
namespace {

std::vector<Race> RacesIn(const ScriptedCapture& capture) {
    const std::vector<Race> races = FindRaces(ReadText(capture.Json())).races;
    EXPECT_EQ(FindRaces(ReadText(capture.Compact())).races.size(), races.size());
    return races;
}

TEST(RaceEdges, AThreadMayHaveBeenWaitingForAJobFromBeforeTheRecord) {
    ScriptedCapture running;
    running.At(10, Write, 0, "data").On(2).At(5, Write, 0, "data");
    EXPECT_THAT(RacesIn(running), IsEmpty());

    ScriptedCapture queued;
    queued.At(10, Write, 0, "data").On(2).At(4, Start, 1, "old").At(5, Write, 0, "data").At(6, Complete, 1);
    EXPECT_THAT(RacesIn(queued), IsEmpty());
}

TEST(RaceEdges, WhatLooksLikeTheMainThreadsCodeMayBeAJobThatAWorkerWaitedFor) {
    ScriptedCapture capture;
    capture.At(5, Write, 0, "data").On(2).At(10, Write, 0, "data");
    EXPECT_THAT(RacesIn(capture), IsEmpty());
}

TEST(RaceEdges, ANodeOfAGraphThatWasRunningMayFollowOneThatLeftNoEvents) {
    ScriptedCapture capture;
    capture.On(2).Submit(0, 2, "left").At(0, Parent, 2, {}, 1).Run(1, 2, 2).Submit(4, 3, "join");
    capture.At(4, Parent, 3, {}, 1).At(4, Dependency, 3, {}, 2).At(5, Start, 3).At(6, Write, 0, "data");
    capture.At(7, Complete, 3).On(3).At(3, Write, 0, "data");
    EXPECT_THAT(RacesIn(capture), IsEmpty());
}

TEST(RaceEdges, AGameLoopThatIsAJobFromBeforeTheRecordHidesNoRaceBetweenItsJobs) {
    ScriptedCapture capture;
    capture.On(2).Submit(1, 2, "Move").Submit(10, 3, "Cull").Wait(11, 20, 3).Wait(21, 22, 2).At(30, Complete, 1);
    capture.On(3).At(2, Start, 2).At(3, Write, 0, "data").At(4, Complete, 2);
    capture.At(12, Start, 3).At(13, Read, 0, "data").At(14, Complete, 3);
    EXPECT_THAT(RacesIn(capture), ElementsAre(testing::Field(&Race::second, "Cull")));
}

TEST(RaceEdges, ARecordMayEndInTheDestructorOfAJobThatNeverRan) {
    ScriptedCapture skipped;
    skipped.Submit(1, 1, "fails").Submit(2, 2, "skipped", {1}).On(2).At(3, Start, 1).At(4, Write, 0, "data");
    skipped.At(5, Complete, 1).At(6, Fail, 1).At(7, ScopeBegin, 2, "Jobs.Destroy").At(8, Write, 0, "data");
    EXPECT_THAT(RacesIn(skipped), IsEmpty());

    ScriptedCapture cancelled;
    cancelled.Submit(1, 1, "cancelled").At(2, Write, 0, "data").At(3, CountDown, 1);
    cancelled.At(4, ScopeBegin, 1, "Jobs.Destroy").At(5, Write, 0, "data");
    EXPECT_THAT(RacesIn(cancelled), IsEmpty());
}

TEST(RaceEdges, AHoldEndsWhereItsReleaseMayHaveBeenLost) {
    ScriptedCapture capture;
    const auto writeUnderLock = [&](double us, uint64_t job) {
        capture.At(us, Start, job).At(us + 1, LockAcquire, 0, "lock", 1).At(us + 2, Write, 0, "data");
        capture.At(us + 3, LockRelease, 0, "lock", 1).At(us + 4, Complete, job);
    };
    capture.At(1, LockAcquire, 0, "lock", 1).At(2, Frame).At(5, Lost).Submit(10, 1, "one").Submit(11, 2, "other");
    writeUnderLock(30, 1);
    capture.On(2);
    writeUnderLock(20, 2);
    EXPECT_THAT(RacesIn(capture), IsEmpty());
    const std::vector<LockHold> holds = ReadText(capture.Json()).lockHolds;
    ASSERT_EQ(holds.size(), 3U);
    EXPECT_EQ(holds[0].range, (TimeRange{1000, 2002}));
}

TEST(RaceEdges, OnACoarseClockAJobWhoseDependencyWasLostHasTheTimeOfTheLoss) {
    ScriptedCapture capture;
    capture.Submit(5, 1, "Move").At(5, Submit, 2, "Cull").At(5, Lost);
    capture.On(2).At(10, Start, 1).At(11, Write, 0, "data").At(12, Complete, 1);
    capture.At(13, Start, 2).At(14, Read, 0, "data").At(15, Complete, 2);
    EXPECT_THAT(RacesIn(capture), IsEmpty());
}

TEST(RaceEdges, AClockThatLagsMayPutAJobBeforeALossAndItsSubmissionAfter) {
    ScriptedCapture capture;
    capture.At(1, Write, 0, "data").Submit(5.1, 1, "Cull").At(20, Frame);
    capture.On(2).At(4.9, Start, 1).At(5, Read, 0, "data").LoseEnd();
    capture.stretch.droppedEvents = 1;
    EXPECT_THAT(RacesIn(capture), IsEmpty());
}

}  // namespace
}  // namespace chika::trace
