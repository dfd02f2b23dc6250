// A static job system in a DLL. Windows destroys it under the loader's lock, or after it has killed the workers.
#include <gtest/gtest.h>

#include <windows.h>

#include <bit>
#include <cstdlib>

namespace chika::jobs::test {
namespace {

constexpr const wchar_t* kEngine = L"jobs_engine_dll.dll";

bool CallEngine(const char* function) {
    const auto address = GetProcAddress(GetModuleHandleW(kEngine), function);
    return address != nullptr && std::bit_cast<bool (*)()>(address)();
}

TEST(SystemInADll, IsUnloadedAfterShutdownAndCanBeLoadedAgain) {
    for (int round = 0; round < 2; ++round) {
        const HMODULE engine = LoadLibraryW(kEngine);
        ASSERT_TRUE(CallEngine("StartEngine"));
        ASSERT_TRUE(CallEngine("StopEngine"));
        EXPECT_TRUE(FreeLibrary(engine));
        EXPECT_EQ(GetModuleHandleW(kEngine), nullptr);
    }
}

void FreeWhileRunningAndExit() {
    const HMODULE engine = LoadLibraryW(kEngine);
    const bool isRunning = CallEngine("StartEngine");
    FreeLibrary(engine);
    std::exit(isRunning && GetModuleHandleW(kEngine) != nullptr ? 7 : 1);
}

TEST(SystemInADllDeathTest, StaysLoadedWhileItRunsAndLetsTheProcessEnd) {
    EXPECT_EXIT(FreeWhileRunningAndExit(), testing::ExitedWithCode(7), "");
}

void ExitDuringAJob() {
    LoadLibraryW(kEngine);
    std::exit(CallEngine("StartEngine") && CallEngine("StartEndlessJob") ? 7 : 1);
}

TEST(SystemInADllDeathTest, SaysSoIfTheProcessEndsBeforeItsJobs) {
    EXPECT_EXIT(ExitDuringAJob(), testing::ExitedWithCode(7), "unfinished jobs");
}

}  // namespace
}  // namespace chika::jobs::test
