#include <chika/profiler.hpp>

#include <gmock/gmock.h>

#include <fstream>
#include <random>
#include <sstream>

#ifdef CHIKA_HAS_ZLIB
#include <zlib.h>
#endif

namespace chika::profiler {
namespace {

class TraceFile : public testing::Test {
protected:
    void SetUp() override {
        std::filesystem::create_directories(folder);
        StartCapture({.eventsPerThread = 5000});
        for (int frame = 0; frame < 5000; ++frame) FrameMark();
        StopCapture();
        snapshot = Snapshot();
        WriteTrace(snapshot, expected);
    }
    void TearDown() override { std::filesystem::remove_all(folder); }

    const std::filesystem::path folder = testing::TempDir() + "chika-" + std::to_string(std::random_device{}());
    CaptureSnapshot snapshot;
    std::ostringstream expected;
};

TEST_F(TraceFile, ReplacesAnOldFileAndLeavesNothingElse) {
    std::ofstream(folder / "trace.json") << "old";
    WriteTrace(snapshot, folder / "trace.json");
    std::ostringstream written;
    written << std::ifstream(folder / "trace.json", std::ios::binary).rdbuf();
    EXPECT_TRUE(written.str() == expected.str());
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder), {}), 1);
}

TEST_F(TraceFile, AFailureNamesTheFile) {
    const std::filesystem::path path = folder / "missing" / "trace.json";
    EXPECT_THAT(TryWriteTrace(snapshot, path).error, testing::HasSubstr("trace.json: No such file"));
    std::ofstream closed;
    EXPECT_FALSE(TryWriteTrace(snapshot, closed));
#ifdef __cpp_exceptions
    EXPECT_THROW(WriteTrace(snapshot, path), std::runtime_error);
    EXPECT_THROW(WriteTrace(snapshot, closed), std::runtime_error);
#endif
}

TEST_F(TraceFile, AGzNameIsGzippedOrRefused) {
    const std::filesystem::path path = folder / "trace.json.gz";
#ifdef CHIKA_HAS_ZLIB
    WriteTrace(snapshot, path);
    std::string text(expected.str().size() + 1, '\0');
    gzFile file = gzopen(path.string().c_str(), "rb");
    text.resize(static_cast<size_t>(gzread(file, text.data(), static_cast<unsigned>(text.size()))));
    EXPECT_EQ(gzclose(file), Z_OK);
    EXPECT_TRUE(text == expected.str());
    EXPECT_LT(std::filesystem::file_size(path), text.size() / 4);
#else
    EXPECT_THAT(TryWriteTrace(snapshot, path).error, testing::HasSubstr("without zlib"));
    EXPECT_TRUE(std::filesystem::is_empty(folder));
#endif
}

}  // namespace
}  // namespace chika::profiler
