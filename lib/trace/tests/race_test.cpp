#include <chika/jobs.hpp>
#include <chika/trace.hpp>

#include "random_program.hpp"
#include "scripted_trace.hpp"

#include <mutex>
#include <thread>

namespace chika::trace {
namespace {

class Races : public testing::TestWithParam<uint32_t> {
protected:
    void SetUp() override {
        ASSERT_TRUE(system.Initialize({.workerCount = GetParam()}));
        profiler::StartCapture({.eventsPerThread = 4096});
    }

    void Finish(jobs::JobHandle job) { jobs::ScopedJob(system, job).Wait(); }

    void RunFrame(bool cullNeedsMove) {
        const jobs::JobHandle move = system.Schedule("Move", [] { CHIKA_WRITES("positions"); });
        Finish(
            system.ScheduleAfter({cullNeedsMove ? move : jobs::JobHandle{}}, "Cull", [] { CHIKA_READS("positions"); }));
        Finish(move);
    }

    jobs::JobSystem system;
};

TEST_P(Races, AMissingDependencyIsNamedWithItsRemedyWhateverTheOrderWas) {
    for (int frame = 0; frame < 20; ++frame) RunFrame(frame % 2 == 0);
    const RaceReport report = FindRaces(StopAndRead());
    ASSERT_THAT(report.races,
                ElementsAre(testing::FieldsAre("positions", "Move", "Cull", 10, testing::_, testing::_, testing::_,
                                               HasSubstr(R"("Cull" reads "positions", which "Move" writes)"),
                                               HasSubstr(R"(Make "Move" a prerequisite of "Cull")"))));
    EXPECT_EQ(report.partial, "");
}

uint32_t SeedCount() {
    const char* wanted = std::getenv("CHIKA_RACE_SEEDS");
    return wanted != nullptr ? std::stoul(wanted) : 100;
}

TEST_P(Races, RandomProgramsGiveExactlyThoseOfAPlainSearchForPaths) {
    uint64_t found = 0;
    for (uint32_t seed = 0; seed < SeedCount(); ++seed) {
        const RandomProgram program(system, seed);
        profiler::StartCapture({.eventsPerThread = 20'000});
        program.Run();
        RandomProgram::RaceCounts counts;
        for (const Race& race : FindRaces(StopAndRead()).races) {
            counts[{race.resource, std::min(race.first, race.second), std::max(race.first, race.second)}] += race.count;
            found += race.count;
        }
        std::vector<std::pair<RandomProgram::RaceCounts::key_type, uint64_t>> differing;
        std::ranges::set_symmetric_difference(counts, program.Races(), std::back_inserter(differing));
        ASSERT_THAT(differing, IsEmpty())
            << "seed " << seed << ": " << counts.size() << " kinds of race were found, of " << program.Races().size();
    }
    EXPECT_GT(found, 1000U);
}

TEST_P(Races, RandomProgramsWhoseCaptureLostEventsGiveOnlyTrueOnes) {
    uint64_t found = 0;
    for (uint32_t seed = 0; seed < SeedCount(); ++seed) {
        const RandomProgram program(system, seed);
        profiler::StartCapture({.eventsPerThread = 20 + seed * 7 % 200, .ring = seed % 2 == 0});
        program.Run();
        const RandomProgram::RaceCounts real = program.Races();
        for (const Race& race : FindRaces(StopAndRead()).races) {
            // A job's name can be lost with its start.
            const auto fits = [](const std::string& seen, const std::string& name) {
                return seen == name || seen == "(unnamed)";
            };
            const auto isIt = [&](const auto& each) {
                const auto& [resource, one, other] = each.first;
                return resource == race.resource && ((fits(race.first, one) && fits(race.second, other)) ||
                                                     (fits(race.first, other) && fits(race.second, one)));
            };
            EXPECT_TRUE(std::ranges::any_of(real, isIt)) << "seed " << seed << ": " << race.finding;
            ++found;
        }
    }
    EXPECT_GT(found, 0U);
}

TEST_P(Races, RandomProgramsLoseNoOrderWhenACaptureStartsAndStopsInTheirMiddle) {
    size_t accesses = 0;
    for (uint32_t seed = 0; seed < SeedCount(); ++seed) {
        RandomProgram program(system, seed);
        if (program.UseCount() == 0) continue;
        std::mt19937 random(seed);
        const size_t first = random() % program.UseCount();
        const size_t last = first + 1 + random() % program.UseCount();
        std::atomic<size_t> uses{0};
        profiler::StopCapture();
        program.RunNumbered([&] {
            const size_t use = uses++;
            if (use == first) profiler::StartCapture({.eventsPerThread = 20 + seed * 7 % 400, .ring = seed % 2 == 0});
            if (use == last) profiler::StopCapture();
        });
        const Trace trace = program.WithSafePairsInConflict(StopAndRead());
        accesses += trace.accesses.size();
        for (const Race& race : FindRaces(trace).races) ADD_FAILURE() << "seed " << seed << ": " << race.finding;
    }
    EXPECT_GT(accesses, 1000U);
}

TEST_P(Races, ACaptureThatLostEventsAtEitherEndSaysSoAndInventsNone) {
    for (const bool ring : {false, true}) {
        for (size_t size = 20; size < 60; ++size) {
            profiler::StartCapture({.eventsPerThread = size, .ring = ring});
            for (int frame = 0; frame < 40; ++frame) RunFrame(true);
            const Trace trace = StopAndRead();
            const RaceReport report = FindRaces(trace);
            EXPECT_THAT(report.races, IsEmpty()) << size << (ring ? " in a ring" : "");
            EXPECT_EQ(report.partial.empty(), trace.accesses.empty());
            // An event without a time would make the record seem whole from too early.
            for (const auto& events : profiler::detail::EventsByThread(profiler::Snapshot()))
                EXPECT_TRUE(events.size() < 2 || events[0].kind != Lost || IsTimed(events[1].kind)) << size;
        }
    }
}

TEST_P(Races, DependenciesFromBeforeTheCaptureInventNone) {
    profiler::StopCapture();
    jobs::JobCounter go(system, 1);
    const jobs::JobHandle move = system.ScheduleAfter({go}, "Move", [] { CHIKA_WRITES("positions"); });
    const jobs::JobHandle cull = system.ScheduleAfter({move}, "Cull", [] { CHIKA_READS("positions"); });
    profiler::StartCapture({.eventsPerThread = 4096});
    CHIKA_WRITES("positions");
    go.Signal();
    Finish(cull);
    Finish(move);
    EXPECT_THAT(FindRaces(StopAndRead()).races, IsEmpty());
}

TEST_P(Races, ShutdownOrdersDetachedJobsBeforeWhatFollows) {
    system.Detach(system.Schedule("Save", [] { CHIKA_WRITES("save"); }));
    system.Shutdown();
    CHIKA_READS("save");
    EXPECT_THAT(FindRaces(StopAndRead()).races, IsEmpty());
}

TEST_P(Races, StartingAndJoiningAThreadOrderItsAccesses) {
    CHIKA_WRITES("save");
    std::thread([] { CHIKA_WRITES("save"); }).join();
    CHIKA_READS("save");
    EXPECT_THAT(FindRaces(StopAndRead()).races, IsEmpty());
}

TEST_P(Races, ALockThatIsHeldAcrossAWaitCoversTheJobsInsideButNotFromEachOther) {
    profiler::Lockable<std::recursive_mutex> lock("World");
    const auto update = [&](const char* name, uint32_t chunks) {
        const std::lock_guard held(lock);
        Finish(jobs::ParallelFor(system, chunks, 1, name, [](jobs::ParallelForRange) { CHIKA_WRITES("world"); }));
    };
    std::atomic<bool> written{false};
    const auto write = [&] {
        const std::lock_guard held(lock);
        CHIKA_WRITES("world");
        written = true;
    };
    // It must not wait for the lock on a worker that the loops need, and the flag orders nothing in the trace.
    const jobs::JobHandle other = system.Schedule("Other", write);
    while (GetParam() > 0 && !written) std::this_thread::yield();
    update("Alone", 1);
    update("Twice", 2);
    Finish(other);
    EXPECT_THAT(FindRaces(StopAndRead()).races,
                ElementsAre(testing::Field(&Race::finding, HasSubstr(R"(One chunk of "Twice")"))));
}

INSTANTIATE_TEST_SUITE_P(Workers, Races, testing::Values(0, 1, 4));

}  // namespace
}  // namespace chika::trace
