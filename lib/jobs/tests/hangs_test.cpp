#include "support.hpp"

#include <chrono>

namespace chika::jobs::test {
namespace {

using testing::HasSubstr;

// Each test plants a hang, and the first report of a stall ends it.
class Hangs : public JobsTest {
protected:
    void StartWatched(uint32_t workers, std::chrono::milliseconds timeout = std::chrono::milliseconds(20)) {
        Start(workers, {.stallTimeout = timeout, .onStall = [this](std::string_view text) {
                            const std::lock_guard lock(m_mutex);
                            m_reports.emplace_back(text);
                            if (m_remedy && text.find(m_expected) != std::string_view::npos)
                                std::exchange(m_remedy, {})();
                        }});
    }

    // A slow machine may draw other reports first, while the hang is still being planted.
    void OnReportOf(std::string expected, std::function<void()> remedy) {
        const std::lock_guard lock(m_mutex);
        m_expected = std::move(expected);
        m_remedy = std::move(remedy);
    }

    std::vector<std::string> Reports() {
        const std::lock_guard lock(m_mutex);
        return m_reports;
    }

private:
    std::mutex m_mutex;
    std::vector<std::string> m_reports;
    std::string m_expected;
    std::function<void()> m_remedy;
};

TEST_F(Hangs, ACounterThatNobodySignalsIsNamed) {
    StartWatched(1);
    JobCounter read(jobs, 1, "TextureRead");
    const std::string chain =
        "The main thread waits for \"LoadLevel\", which waits for \"Decode\", which needs the counter "
        "\"TextureRead\", which has not been signalled (its count is 1).\n";
    OnReportOf(chain, [&] { read.Signal(); });
    const JobHandle decode = jobs.ScheduleAfter({read}, "Decode", Nothing);
    Finish({jobs.Schedule("LoadLevel", [&] { jobs.Wait(decode); }), decode});
    EXPECT_THAT(Reports(), testing::Contains(chain));
    EXPECT_EQ(jobs.DescribeWaits(), "");
}

TEST_F(JobsTest, AMutexThatHasBeenUnlockedIsNotBlamed) {
    Start(1);
    JobMutex mutex(jobs);
    Latch isLocked;
    Latch isWanted;
    JobHandle wants;
    const JobHandle holder = jobs.Schedule("Holder", [&] {
        mutex.lock();
        isLocked.CountDown();
        isWanted.Wait();
        mutex.unlock();
        jobs.Wait(wants);
    });
    isLocked.Wait();
    wants = jobs.Schedule("Wants", [&] { const std::lock_guard held(mutex); }, JobTarget::MainThread);
    jobs.PumpMainThreadJobs();
    isWanted.CountDown();
    SpinUntil([&] { return jobs.DescribeWaits().starts_with("\"Holder\" waits for"); });
    EXPECT_EQ(
        jobs.DescribeWaits(),
        "\"Holder\" waits for \"Wants\", which waits for the main thread, which is neither waiting nor pumping.\n");
    Finish({holder, wants});
}

TEST_F(Hangs, AJobThatNeverReturnsIsReportedBesideABusyAudioThread) {
    StartWatched(2);
    Latch found;
    OnReportOf("The main thread waits for \"Pathfind\", which is still running", [&] { found.CountDown(); });
    std::atomic<bool> stops = false;
    std::thread audio([&] {
        while (!stops) Finish(jobs.Schedule("Mix", Nothing));
    });
    Finish(jobs.Schedule("Pathfind", [&] { found.Wait(); }));
    stops = true;
    audio.join();
    EXPECT_THAT(Reports(), testing::Contains(HasSubstr("Pathfind")));
}

TEST_F(Hangs, ABlockedMainThreadIsReportedWhileOtherJobsComeAndGo) {
    StartWatched(1);
    JobCounter read(jobs, 1, "Read");
    OnReportOf("The main thread waits for the counter \"Read\"", [&] { read.Signal(); });
    const std::function<void()> tick = [&] {
        if (!jobs.IsComplete(read)) Spawn(std::cref(tick), {JobTarget::WorkerOnly});
    };
    tick();
    EXPECT_EQ(jobs.TryWait(read), WaitResult::Completed);
    jobs.Shutdown();
}

TEST_F(Hangs, AMainThreadJobThatNobodyPumpsIsNamed) {
    StartWatched(1);
    Latch reported;
    OnReportOf(
        "\"Load\" waits for \"Upload\", which is ready for the main thread, which is neither waiting nor pumping.",
        [&] { reported.CountDown(); });
    const JobHandle load =
        jobs.Schedule("Load", [&] { Finish(jobs.Schedule("Upload", Nothing, JobTarget::MainThread)); });
    reported.Wait();
    Finish(load);
}

TEST_F(Hangs, AMutexAndItsHolderAreNamed) {
    StartWatched(0);
    JobMutex mutex(jobs, "Cache");
    JobCounter never(jobs, 1, "Never");
    OnReportOf(
        "\"Reader\", which waits for the mutex \"Cache\", which is held by \"Writer\", which waits for the counter "
        "\"Never\"",
        [&] { never.Signal(); });
    const JobHandle writer = jobs.Schedule("Writer", [&] {
        const std::lock_guard held(mutex);
        jobs.Wait(never);
    });
    jobs.PumpMainThreadJobs();
    Finish({jobs.Schedule("Reader", [&] { const std::lock_guard held(mutex); }), writer});
}

TEST_F(Hangs, ACycleIsNamed) {
    StartWatched(0);
    JobHandle shader;
    const JobHandle material =
        jobs.Schedule("Material", [&] { EXPECT_EQ(jobs.TryWait(shader), WaitResult::Cancelled); });
    shader = jobs.ScheduleAfter({material}, "Shader", Nothing);
    OnReportOf("\"Material\", which waits for \"Shader\", which needs \"Material\": a cycle.",
               [&] { jobs.Cancel(shader); });
    Finish(material);
    EXPECT_EQ(Result(shader), "cancelled");
}

TEST_F(Hangs, AJobThatIsStillRunningIsNamedOnceForEachStall) {
    StartWatched(1);
    for (const char* name : {"First", "Second"}) {
        Latch gate;
        const std::string chain = "The main thread waits for \"" + std::string(name) + "\", which is still running.\n";
        // Ten more timeouts pass before it ends.
        std::thread ender;
        OnReportOf(chain, [&] {
            ender = std::thread([&] {
                const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(200);
                SpinUntil([&] { return std::chrono::steady_clock::now() > end; });
                gate.CountDown();
            });
        });
        Finish(jobs.Schedule(name, [&] { gate.Wait(); }, JobTarget::WorkerOnly));
        EXPECT_THAT(Reports(), testing::Contains(chain).Times(1));
        ender.join();
    }
}

TEST_F(Hangs, AShutdownThatWaitsForACounterIsNamed) {
    StartWatched(1);
    JobCounter read(jobs, 1, "Read");
    OnReportOf("Shutdown waits for the counter \"Read\"", [&] { read.Signal(); });
    EXPECT_TRUE(jobs.TryShutdown());
}

TEST_F(Hangs, ABusyProgramAndAnIdleOneDrawNoReport) {
    StartWatched(2, std::chrono::milliseconds(400));
    JobCounter levelEnds(jobs, 1);
    const auto elapsed = [start = std::chrono::steady_clock::now()] {
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    };
    const JobHandle sleeper = jobs.Schedule("WaitsForLevelEnd", [&] { jobs.Wait(levelEnds); }, JobTarget::WorkerOnly);
    Finish(jobs.Schedule(
        "Long",
        [&] {
            while (elapsed() < 0.7) Fibonacci(jobs, 8);
        },
        JobTarget::WorkerOnly));
    levelEnds.Signal();
    Finish(sleeper);
    const JobCounter unused(jobs, 1);
    SpinUntil([&] { return elapsed() > 1.3; });
    EXPECT_THAT(Reports(), testing::IsEmpty());
}

TEST_P(Jobs, WaitsCanBeDescribedFromAnyThreadWhileJobsRun) {
    std::atomic<int> described = 0;
    JobMutex mutex(jobs);
    std::thread reader([&] {
        while (described < 50) described += jobs.DescribeWaits().find("waits for") != std::string::npos ? 1 : 0;
    });
    while (described < 50) {
        Finish(ParallelFor(jobs, 20, 1, "Loop", [&](ParallelForRange) {
            const std::lock_guard held(mutex);
            const JobHandle first = jobs.Schedule("First", Nothing);
            Finish({jobs.ScheduleAfter({first}, "Second", Nothing), first});
        }));
    }
    reader.join();
    EXPECT_EQ(jobs.DescribeWaits(), "");
}

TEST_F(JobsTest, ALongOrWideHangIsDescribedBriefly) {
    Start(0);
    JobCounter read(jobs, 1, "Read");
    JobHandle last = read;
    for (int i = 0; i < 5000; ++i) last = jobs.ScheduleAfter({last}, "Link", Nothing, {.detached = true});
    for (int i = 0; i < 5000; ++i) static_cast<void>(jobs.ScheduleAfter({read}, "Agent", Nothing, {.detached = true}));
    const std::string text = jobs.DescribeWaits();
    EXPECT_THAT(text, testing::AllOf(HasSubstr("through 4985 more"), HasSubstr("(5000 times)")));
    EXPECT_LT(text.size(), 1000U);
}

TEST_F(JobsTest, TheErrorAboutACycleNamesItsJobs) {
    Start(0);
    JobHandle shader;
    const JobHandle material = jobs.Schedule("Material", [&] { jobs.TryWait(shader); });
    shader = jobs.Schedule("Shader", [&] {
        EXPECT_THAT(detail::WaitForResult(jobs, material).GetFailure().Text(),
                    HasSubstr("\"Material\" waits for \"Shader\" waits for \"Material\""));
    });
    Finish({material, shader});
}

}  // namespace
}  // namespace chika::jobs::test
