// What a capture keeps when it runs for long, on many threads, or into a file.
#include <chika/trace.hpp>

#include "scripted_trace.hpp"

#include <filesystem>
#include <fstream>
#include <thread>

namespace chika::trace {
namespace {

void RecordFrames(int frames, int scopes) {
    for (int frame = 0; frame < frames; ++frame) {
        profiler::FrameMark();
        for (int scope = 0; scope < scopes; ++scope) {
            CHIKA_SCOPE("Entity");
        }
    }
    profiler::FrameEndMark();
}

std::filesystem::path FileOfTest() {
    return std::filesystem::path(testing::TempDir()) /
           (testing::UnitTest::GetInstance()->current_test_info()->name() + std::string(".chika"));
}

TEST(LongCapture, TheDefaultKeepsEveryEvent) {
    profiler::StartCapture();
    RecordFrames(150, 1000);
    const Trace trace = StopAndRead();
    EXPECT_EQ(trace.slices.size(), 150'000U);
    EXPECT_EQ(LossSentence(trace), "");
}

TEST(LongCapture, PastTheMemoryLimitTheNewestAreKeptAndTheLossIsSaid) {
    profiler::StartCapture({.memoryLimit = 1 << 20});
    RecordFrames(150, 1000);
    CHIKA_NOTE("Last");
    const Trace trace = StopAndRead();
    EXPECT_EQ(trace.notes.size(), 1U);
    EXPECT_THAT(Frames(trace).size(), testing::AllOf(testing::Ge(5U), testing::Le(22U)));
    EXPECT_THAT(LossSentence(trace), testing::ContainsRegex("^The capture lost .* events, so only .*% of its"));
}

TEST(LongCapture, ThreadsThatLiveForOneFrameAreAllKeptInLittleMemory) {
    profiler::StartCapture({.memoryLimit = 8 << 20});
    for (int frame = 0; frame < 1100; ++frame) {
        profiler::FrameMark();
        std::thread([] { CHIKA_SCOPE("Mix"); }).join();
    }
    profiler::FrameEndMark();
    const Trace trace = StopAndRead();
    EXPECT_EQ(trace.slices.size(), 1100U);
    EXPECT_EQ(Frames(trace).size(), 1100U);
}

TEST(LongCapture, AFileGetsEverythingAndOpensAtEveryLength) {
    profiler::StartCapture({.file = FileOfTest()});
    RecordFrames(10, 10);
    profiler::StopCapture();
    const Trace whole = ReadTrace(FileOfTest());
    EXPECT_EQ(whole.slices.size(), 100U);
    EXPECT_THAT(whole.warnings, IsEmpty());

    constexpr uintmax_t kHeaderSize = 9;
    size_t slices = whole.slices.size();
    for (uintmax_t size = std::filesystem::file_size(FileOfTest()) - 1; size >= kHeaderSize; --size) {
        std::filesystem::resize_file(FileOfTest(), size);
        const Trace cut = ReadTrace(FileOfTest());
        ASSERT_THAT(LossSentence(cut), HasSubstr("cut off")) << size;
        ASSERT_LE(cut.slices.size(), std::exchange(slices, cut.slices.size())) << size;
    }
    std::filesystem::remove(FileOfTest());
}

TEST(LongCaptureDeathTest, AFileOpensAfterTheProgramHasCrashed) {
    const auto crash = [] {
        profiler::StartCapture({.file = FileOfTest()});
        RecordFrames(10, 10);
        // The profiler's own thread writes the file.
        while (std::filesystem::file_size(FileOfTest()) == 0 || ReadTrace(FileOfTest()).slices.size() < 100)
            std::this_thread::yield();
        std::_Exit(9);
    };
    EXPECT_EXIT(crash(), testing::ExitedWithCode(9), "");
    EXPECT_EQ(ReadTrace(FileOfTest()).slices.size(), 100U);
    std::filesystem::remove(FileOfTest());
}

TEST(LongCapture, ASnapshotSharesTheEventsAndOutlivesItsCapture) {
    profiler::StartCapture();
    RecordFrames(20, 1000);
    const profiler::CaptureSnapshot snapshot = profiler::Snapshot();
    RecordFrames(20, 1000);
    profiler::StartCapture();
    RecordFrames(40, 1000);
    profiler::StopCapture();
    EXPECT_EQ(TraceOf(snapshot).slices.size(), 20'000U);
}

}  // namespace
}  // namespace chika::trace
