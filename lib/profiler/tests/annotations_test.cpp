#include "scripted_capture.hpp"

#include <gmock/gmock.h>

#include <chrono>
#include <cmath>
#include <mutex>
#include <sstream>
#include <thread>

namespace chika::profiler::detail {
namespace {

using testing::HasSubstr;

std::string StopAndWrite() {
    StopCapture();
    std::ostringstream text;
    WriteTrace(Snapshot(), text);
    return text.str();
}

std::vector<Event> RecordedOfKind(EventKind kind) {
    std::vector<Event> found;
    for (const std::vector<Event>& events : EventsByThread(Snapshot())) {
        for (const Event& event : events) {
            if (event.kind == kind) found.push_back(event);
        }
    }
    return found;
}

TEST(Annotations, PlotsNotesAndAccessesReachTheTraceAsText) {
    StartCapture({.eventsPerThread = 64});
    CHIKA_PLOT("Enemies", 12.5);
    CHIKA_PLOT("Left out", NAN);
    CHIKA_NOTE(std::string("a \"quoted\" path/that is longer than one event"));
    CHIKA_NOTE(std::string(255, 'x') + "\xc3\xa9");
    CHIKA_WRITES("Positions", 5'000'000'000, 5'000'000'010);
    CHIKA_READS("Left out", 3, 3);
    const std::string text = StopAndWrite();
    EXPECT_THAT(text, HasSubstr(R"("args":{"value":12.5})"));
    EXPECT_THAT(text, HasSubstr(R"("a \"quoted\" path/that is longer than one event")"));
    EXPECT_THAT(text, HasSubstr('"' + std::string(255, 'x') + '"'));
    EXPECT_THAT(text, HasSubstr(R"("args":{"begin":5000000000,"end":5000000010})"));
    EXPECT_THAT(text, testing::Not(HasSubstr("Left out")));
}

TEST(Annotations, ALockRecordsAWaitOnlyWhenItIsHeld) {
    StartCapture({.eventsPerThread = 64});
    Lockable<std::mutex> lock("Visible");
    lock.lock();
    EXPECT_THAT(RecordedOfKind(EventKind::LockWaitBegin), testing::IsEmpty());
    std::thread other([&] { const std::lock_guard held(lock); });
    while (RecordedOfKind(EventKind::LockWaitBegin).empty()) std::this_thread::yield();
    lock.unlock();
    other.join();
    StopCapture();
    EXPECT_EQ(RecordedOfKind(EventKind::LockWaitEnd).size(), 1U);
    EXPECT_EQ(RecordedOfKind(EventKind::LockAcquire).size(), 2U);
    EXPECT_EQ(RecordedOfKind(EventKind::LockRelease).size(), 2U);
}

#ifdef __linux__
TEST(Annotations, ASleepInAScopeIsBlockedTimeUnlessThatIsSwitchedOff) {
    for (const bool cpuTime : {true, false}) {
        StartCapture({.eventsPerThread = 64, .cpuTime = cpuTime});
        {
            CHIKA_SCOPE("Read file");
            std::this_thread::sleep_for(std::chrono::milliseconds(20));
        }
        StopCapture();
        uint64_t blockedNs = 0;
        for (const Event& event : RecordedOfKind(EventKind::Blocked)) blockedNs += event.value;
        EXPECT_EQ(blockedNs > 15'000'000, cpuTime) << blockedNs;
    }
}
#endif

}  // namespace
}  // namespace chika::profiler::detail
