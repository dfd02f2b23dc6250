#include <chika/profiler/detail/capture_cursor.hpp>
#include <chika/profiler/detail/compact_format.hpp>
#include <chika/profiler/detail/recorder.hpp>

#include "scripted_capture.hpp"

#include <gmock/gmock.h>

#include <random>

namespace chika::profiler::detail {
namespace {

CaptureSnapshot Decoded(std::string_view bytes, size_t step) {
    CompactDecoder decoder;
    for (size_t at = 0; at < bytes.size(); at += step) decoder.Decode(bytes.substr(at, step));
    EXPECT_EQ(decoder.Error(), "");
    return std::move(decoder).Take();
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
        capture.snapshot.statistics = {{"submittedJobs", seed}};
        ScriptedCapture back;
        back.snapshot = Decoded(capture.Compact(), 1 + seed * seed);
        EXPECT_EQ(back.Json(), capture.Json()) << "seed " << seed;
    }
}

TEST(Compact, SaysWhyBytesAreNoCapture) {
    const auto errorFor = [](const std::string& bytes) {
        CompactDecoder decoder;
        decoder.Decode(bytes);
        return decoder.Error();
    };
    const std::string signature(kCompactSignature);
    EXPECT_THAT(errorFor("HTTP/1.1 400"), testing::HasSubstr("not a ChikaJobs capture"));
    EXPECT_THAT(errorFor(signature.substr(0, 6) + "\n\x01"), testing::HasSubstr("line ends"));
    EXPECT_THAT(errorFor(signature + "\x02"), testing::HasSubstr("version 2"));
    EXPECT_THAT(errorFor(signature + "\x01\xff"), testing::HasSubstr("damaged at byte 9"));
}

TEST(Compact, PiecesOfARingAddUpAndCountWhatWasOverwritten) {
    StartCapture({.eventsPerThread = 4, .ring = true, .cpuTime = false});
    Record(EventKind::Enqueue, 99);
    CaptureCursor cursor = *FollowCapture();
    CompactEncoder encoder;
    std::string bytes;
    uint64_t job = 0;
    for (const int count : {3, 6, 1}) {
        for (int index = 0; index < count; ++index) Record(EventKind::Enqueue, ++job);
        if (count == 1) StopCapture();
        encoder.Encode(*ReadNextPiece(cursor), [&](std::string_view part) { bytes += part; });
    }
    EXPECT_FALSE(ReadNextPiece(cursor));

    const CaptureSnapshot snapshot = Decoded(bytes, bytes.size());
    std::vector<uint64_t> jobs;
    for (const ThreadEvents& thread : snapshot.threads) {
        for (const Event& event : thread.events) jobs.push_back(event.job);
    }
    EXPECT_THAT(jobs, testing::ElementsAre(1, 2, 3, 0, 6, 7, 8, 9, 10));
    EXPECT_EQ(snapshot.droppedEvents, 2U);
}

}  // namespace
}  // namespace chika::profiler::detail
