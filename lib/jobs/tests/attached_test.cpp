#include "support.hpp"

#include <chika/jobs.h>
#include <chika/jobs/task.hpp>

namespace chika::jobs::test {
namespace {

using testing::HasSubstr;

TEST_F(JobsTest, AnAttachedThreadRunsWhatItWaitsForAndNothingElseWhileTheWorkersAreBusy) {
    Start(1);
    Latch gate;
    const JobHandle occupied = OccupyWorker(gate);
    OnAnotherThread([&] {
        AttachedThread audio(jobs, "Audio");
        const uint32_t index = jobs.ThreadIndex();
        EXPECT_TRUE(index > 1 && index < jobs.ThreadCount());
        const JobHandle unrelated = jobs.Schedule("Unrelated", Nothing, {.priority = JobPriority::High});
        const JobHandle sent = jobs.Schedule("Sent", Nothing, {.thread = &audio});
        const auto here = [&] { EXPECT_EQ(jobs.ThreadIndex(), index); };
        const JobHandle voices = ParallelFor(jobs, 4, 1, "Voices", [&](ParallelForRange) { here(); });
        Finish({jobs.ScheduleAfter({voices}, "Mix", here), voices});
        ParallelInvoke(jobs, "Effects", here, here);
        EXPECT_EQ(jobs.GetState(unrelated), JobState::Queued);
        EXPECT_EQ(jobs.GetState(sent), JobState::Queued);
        EXPECT_EQ(audio.Pump(), 1U);
        Finish({sent, unrelated});
    });
    gate.CountDown();
    Finish(occupied);
}

TEST_P(Jobs, APumpOnAnAttachedThreadRunsByPriorityWhatWasSentBeforeIt) {
    OnAnotherThread([&] {
        AttachedThread render(jobs, "Render");
        std::string order;
        const auto send = [&](char letter, JobPriority priority) {
            Spawn([&order, letter] { order += letter; }, {.priority = priority, .thread = &render});
        };
        send('l', JobPriority::Low);
        send('1', JobPriority::Normal);
        Spawn([&] { send('+', JobPriority::High); }, {.thread = &render});
        send('2', JobPriority::Normal);
        send('h', JobPriority::High);
        OnAnotherThread([&] { EXPECT_EQ(render.Pump(), 0U); });
        EXPECT_EQ(render.Pump(), 5U);
        EXPECT_EQ(order, "h12l");
        EXPECT_EQ(render.Pump(), 1U);
    });
}

TEST_F(JobsTest, AThreadThatDetachesRunsItsReadyJobsFinishesItsParkedOneAndFailsTheRest) {
    Start(1);
    JobCounter never(jobs, 1);
    JobCounter later(jobs, 1);
    JobHandle ready;
    JobHandle parked;
    JobHandle unready;
    OnAnotherThread([&] {
        AttachedThread render(jobs, "Render");
        parked = jobs.Schedule("Parked", [&] { jobs.Wait(later); }, {.thread = &render});
        render.Pump();
        ready = jobs.Schedule("Ready", [&] { Spawn([&] { later.Signal(); }); }, {.thread = &render});
        unready = jobs.ScheduleAfter({never}, "Unready", [] { ADD_FAILURE(); }, {.thread = &render});
    });
    EXPECT_THAT(jobs.FailureReason(unready), HasSubstr("AttachedThread"));
    EXPECT_TRUE(jobs.IsComplete(parked) && jobs.IsComplete(ready) && jobs.Release(unready));
    Finish({parked, ready});
}

TEST_F(JobsTest, AThreadThatCannotBeAttachedSaysWhyAndIsSentNothing) {
    testing::internal::CaptureStderr();
    EXPECT_FALSE(AttachedThread(jobs, "Early").IsValid());
    Start(1);
    AttachedThread main(jobs, "Main");
    EXPECT_FALSE(jobs.Schedule("Sent", Nothing, {.thread = &main}).IsValid());
    for (int round = 0; round < 2; ++round) {
        std::vector<std::unique_ptr<PumpingThread>> threads;
        while (threads.size() < kMaximumAttachedThreads) {
            EXPECT_TRUE(threads.emplace_back(std::make_unique<PumpingThread>(jobs))->Attached().IsValid());
        }
        EXPECT_FALSE(PumpingThread(jobs).Attached().IsValid());
    }
    EXPECT_THAT(testing::internal::GetCapturedStderr(),
                testing::AllOf(HasSubstr("not running"), HasSubstr("already"), HasSubstr("too many")));
}

TEST_P(Jobs, ShutdownDrainsTheJobsOfAThreadThatStaysAttached) {
    const PumpingThread render(jobs);
    std::atomic<int> ran = 0;
    for (int i = 0; i < 50; ++i) Spawn([&] { ++ran; }, {.thread = &render.Attached()});
    jobs.Shutdown();
    EXPECT_EQ(ran, 50);
    Start(GetParam());
    Finish(jobs.Schedule("Again", Nothing));
}

Task<std::thread::id> Visit(AttachedThread& thread) {
    co_await ResumeOn(thread);
    co_return std::this_thread::get_id();
}

TEST_P(Jobs, ATaskMovesToAnAttachedThread) {
    const PumpingThread render(jobs);
    EXPECT_EQ(SyncWait(jobs, Visit(render.Attached())), render.Id());
}

TEST_F(JobsTest, AReportNamesAnAttachedThreadThatDoesNotPump) {
    Start(1);
    OnAnotherThread([&] {
        AttachedThread render(jobs, "Render");
        const JobHandle upload = jobs.Schedule("Upload", Nothing, {.thread = &render});
        EXPECT_EQ(jobs.DescribeWaits(),
                  "\"Upload\" is ready for the thread \"Render\", which is neither waiting nor pumping.\n");
        Finish(upload);
    });
}

TEST(FromCOnItsOwnThread, ItAttachesWaitsWithATimeoutAndUsesTheBackground) {
    ChikaJobs* jobs = chika_create(1);
    OnAnotherThread([&] {
        ChikaThread* audio = chika_attach_thread(jobs, "Audio");
        EXPECT_LT(chika_thread_index(jobs), chika_thread_count(jobs));
        const ChikaJob read = chika_counter(jobs, "Read", 1);
        ChikaOptions options = CHIKA_DEFAULT_OPTIONS;
        options.after = &read;
        options.afterCount = 1;
        options.target = CHIKA_BACKGROUND;
        const ChikaJob decode = chika_schedule_with(jobs, "Decode", nullptr, nullptr, &options);
        options.after = &decode;
        options.thread = audio;
        const ChikaJob play = chika_schedule_with(jobs, "Play", nullptr, nullptr, &options);
        EXPECT_EQ(chika_wait_for(jobs, play, 1000), CHIKA_TIMED_OUT);
        chika_signal(jobs, read, 1);
        SpinUntil([&] { return chika_pump_thread(audio) == 1; });
        EXPECT_EQ(chika_wait_for(jobs, play, 0), CHIKA_COMPLETED);
        chika_detach_thread(audio);
    });
    EXPECT_EQ(chika_pump_main_thread_jobs_for(jobs, 1000), 0U);
    chika_destroy(jobs);
}

}  // namespace
}  // namespace chika::jobs::test
