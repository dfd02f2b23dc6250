// With CHIKA_PROFILER=OFF.
#include <chika/profiler.hpp>

#include <gmock/gmock.h>

#include <mutex>
#include <sstream>

namespace chika::profiler {
namespace {

TEST(CompiledOut, NothingIsRecordedOrEvaluatedAndLocksStillLock) {
    StartCapture();
    EXPECT_FALSE(IsCapturing());
    int evaluated = 0;
    const auto name = [&] { return std::to_string(++evaluated); };
    CHIKA_SCOPE(name());
    CHIKA_NOTE(name());
    CHIKA_PLOT(name(), 1);
    CHIKA_READS(name());
    CHIKA_WRITES(name(), 0, 1);
    FrameMark();
    EXPECT_EQ(evaluated, 0);

    Lockable<std::mutex> lock("Lock");
    const std::lock_guard held(lock);
    EXPECT_FALSE(lock.try_lock());

    EXPECT_THAT(Snapshot().threads, testing::IsEmpty());
    std::ostringstream text;
    WriteTrace(Snapshot(), text);
    EXPECT_THAT(text.str(), testing::HasSubstr("traceEvents"));
}

}  // namespace
}  // namespace chika::profiler
