#include <chika/live.hpp>
#include <chika/live/detail/client.hpp>
#include <chika/profiler/detail/recorder.hpp>

#include <gmock/gmock.h>

#include <csignal>

namespace chika::profiler::detail {
namespace {

using testing::HasSubstr;

std::string AddressOf(const LiveServer& server) {
    return "127.0.0.1:" + std::to_string(server.Port());
}

template <class Done>
void ReceiveUntil(LiveClient& client, Done done) {
    while (!client.IsOver() && !done()) client.Receive(std::chrono::milliseconds(100));
}

void AwaitBeginning(LiveClient& client) {
    ReceiveUntil(client, [&] { return client.Parser().HasBegun(); });
    ASSERT_EQ(client.Error(), "");
}

uint64_t CountOf(LiveClient& client, EventKind kind) {
    uint64_t count = 0;
    const EventWindow window = client.Parser().Index().Load({}, {}, {});
    for (const ThreadEvents& thread : window.events.threads)
        count += static_cast<uint64_t>(std::ranges::count(thread.events, kind, &Event::kind));
    return count;
}

#ifdef __linux__
// If the server's thread took the signal, it would end the process.
TEST(Live, TheServersThreadLeavesSignalsToTheProgram) {
    const LiveServer server({.port = 0});
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &stop, nullptr);
    kill(getpid(), SIGTERM);
    LiveClient client(AddressOf(server));
    AwaitBeginning(client);
    int taken = 0;
    sigwait(&stop, &taken);
    EXPECT_EQ(taken, SIGTERM);
    pthread_sigmask(SIG_UNBLOCK, &stop, nullptr);
}
#endif

TEST(Live, EachClientGetsWhatFollowsItsArrivalAndTheEnd) {
    auto server = std::make_unique<LiveServer>(LiveOptions{.port = 0});
    EXPECT_FALSE(IsCapturing()) << "with no client, nothing is recorded";
    FrameMark();
    LiveClient early(AddressOf(*server));
    AwaitBeginning(early);
    EXPECT_TRUE(IsCapturing());
    FrameMark();
    LiveClient late(AddressOf(*server));
    AwaitBeginning(late);
    FrameMark();
    server.reset();
    EXPECT_FALSE(IsCapturing());
    for (const auto& [client, frames] : {std::pair(&early, 2U), std::pair(&late, 1U)}) {
        ReceiveUntil(*client, [] { return false; });
        EXPECT_TRUE(client->Parser().HasEnded());
        EXPECT_EQ(CountOf(*client, EventKind::Frame), frames);
    }
}

TEST(Live, AClientThatStopsReadingLosesCountedEventsAndOneThatLeavesHarmsNobody) {
    StartCapture({.eventsPerThread = 1000, .ring = true, .cpuTime = false});
    const LiveServer server({.port = 0});
    LiveClient slow(AddressOf(server));
    AwaitBeginning(slow);
    {
        LiveClient leaving(AddressOf(server));
        AwaitBeginning(leaving);
    }
    constexpr uint64_t kEvents = 300'000;
    for (uint64_t job = 1; job <= kEvents; ++job) Record(EventKind::Enqueue, job);
    StopCapture();
    ReceiveUntil(slow, [] { return false; });
    EXPECT_GE(CountOf(slow, EventKind::Enqueue), 1000U);
    EXPECT_EQ(CountOf(slow, EventKind::Enqueue) + slow.Parser().Index().DroppedEvents(), kEvents);
}

TEST(Live, LeavesTheProgramsOwnCaptureRunning) {
    StartCapture({.eventsPerThread = 8});
    {
        const LiveServer server({.port = 0});
    }
    EXPECT_TRUE(IsCapturing());
    StopCapture();
}

TEST(Live, FailuresNameTheirCause) {
    const LiveServer server({.port = 0});
    ProfilerResult result;
    const LiveServer second({.port = server.Port()}, result);
    EXPECT_THAT(result.error, HasSubstr("cannot listen on " + AddressOf(server)));
    EXPECT_EQ(second.Port(), 0);
    for (const char* address : {"localhost", ":80", "localhost:", "localhost:70000", "localhost:8x"}) {
        EXPECT_THAT(LiveClient(address).Error(), HasSubstr("is not HOST:PORT")) << address;
    }

    std::vector<std::unique_ptr<LiveClient>> clients;
    for (int count = 0; count < 4; ++count)
        AwaitBeginning(*clients.emplace_back(std::make_unique<LiveClient>(AddressOf(server))));
    LiveClient fifth(AddressOf(server));
    ReceiveUntil(fifth, [] { return false; });
    EXPECT_THAT(fifth.Error(), HasSubstr("four clients at most"));
}

}  // namespace
}  // namespace chika::profiler::detail
