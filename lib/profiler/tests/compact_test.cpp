#include <chika/profiler/detail/capture_cursor.hpp>
#include <chika/profiler/detail/recorder.hpp>
#include <chika/profiler/detail/write_capture.hpp>

#include "scripted_capture.hpp"

#include <gmock/gmock.h>

#include <random>

namespace chika::profiler::detail {
namespace {

CaptureIndex Parsed(std::string_view bytes, size_t step) {
    CaptureParser parser;
    for (size_t at = 0; at < bytes.size(); at += step) parser.Append(bytes.substr(at, step));
    EXPECT_EQ(parser.Error(), "");
    return parser.Index();
}

TEST(Compact, AnyEventsComeBackAsTheSameJsonHoweverTheBytesArrive) {
    for (uint32_t seed = 0; seed < 20; ++seed) {
        std::mt19937_64 random(seed);
        ScriptedCapture capture;
        for (int index = 0; index < 300; ++index) {
            const auto kind = static_cast<EventKind>(random() % static_cast<size_t>(EventKind::Lost));
            const uint64_t job = (random() % 3) << 40 | random() % 5;
            const uint64_t value = kind == EventKind::Fail ? InternText("It broke") : random() % 4;
            capture.On(1 + random() % 3).At(index, kind, job, "name " + std::to_string(random() % 3), value);
        }
        capture.stretch.statistics = {{"submittedJobs", seed}};
        std::ostringstream back;
        EXPECT_TRUE(WriteCapture({Parsed(capture.Compact(), 1 + seed * seed)}, back, TraceFormat::ChromeJson));
        EXPECT_EQ(back.str(), capture.Json()) << "seed " << seed;
    }
}

TEST(Compact, SaysWhyBytesAreNoCapture) {
    const auto errorFor = [](const std::string& bytes) {
        CaptureParser parser;
        parser.Append(bytes);
        return parser.Error();
    };
    const std::string signature(kCompactSignature);
    EXPECT_THAT(errorFor("HTTP/1.1 400"), testing::HasSubstr("not a ChikaJobs capture"));
    EXPECT_THAT(errorFor(signature.substr(0, 6) + "\n\x01"), testing::HasSubstr("line ends"));
    EXPECT_THAT(errorFor(signature + "\x03"), testing::HasSubstr("version 3"));
    EXPECT_THAT(errorFor(signature + "\x01\xff"), testing::HasSubstr("damaged at byte 9"));
}

TEST(Compact, PiecesOfARingAddUpAndCountWhatWasOverwritten) {
    StartCapture({.eventsPerThread = 4, .ring = true, .cpuTime = false});
    Record(EventKind::Enqueue, 99);
    CaptureCursor cursor = *FollowCapture();
    std::string bytes;
    CompactEncoder encoder([&](std::string_view part) { bytes += part; });
    uint64_t job = 0;
    for (const int count : {3, 6, 1}) {
        for (int index = 0; index < count; ++index) Record(EventKind::Enqueue, ++job);
        if (count == 1) StopCapture();
        encoder.EncodeAll(*ReadOn(cursor));
    }
    EXPECT_FALSE(ReadOn(cursor));
    encoder.End();

    const CaptureIndex capture = Parsed(bytes, bytes.size());
    const EventWindow window = capture.Load({}, {}, {});
    std::vector<uint64_t> jobs;
    for (const ThreadEvents& thread : window.events.threads) {
        for (const Event& event : thread.events) jobs.push_back(event.job);
    }
    EXPECT_THAT(jobs, testing::ElementsAre(1, 2, 3, 0, 6, 7, 8, 9, 10));
    EXPECT_EQ(capture.DroppedEvents(), 2U);
}

}  // namespace
}  // namespace chika::profiler::detail
