// A static job system in a DLL. Windows destroys it under the loader's lock, or after it has killed the workers.
#include <gtest/gtest.h>

#include <windows.h>

#include <bit>
#include <cstdlib>
#include <initializer_list>
#include <thread>

namespace chika::jobs::test {
namespace {

constexpr const wchar_t* kEngine = L"jobs_engine_dll.dll";

// The calls are made on a thread that then ends, because MinGW keeps a DLL loaded for as long as a thread has
// thread_local objects in it. Returns true if every function does.
bool CallEngine(std::initializer_list<const char*> functions) {
    bool succeeded = true;
    std::thread([&] {
        for (const char* function : functions) {
            const auto address = GetProcAddress(GetModuleHandleW(kEngine), function);
            succeeded = succeeded && address != nullptr && std::bit_cast<bool (*)()>(address)();
        }
    }).join();
    return succeeded;
}

TEST(SystemInADll, IsUnloadedAfterShutdownAndCanBeLoadedAgain) {
    for (int round = 0; round < 2; ++round) {
        const HMODULE engine = LoadLibraryW(kEngine);
        ASSERT_TRUE(CallEngine({"StartEngine", "StopEngine"}));
        EXPECT_TRUE(FreeLibrary(engine));
        EXPECT_EQ(GetModuleHandleW(kEngine), nullptr);
    }
}

void FreeWhileRunningAndExit() {
    const HMODULE engine = LoadLibraryW(kEngine);
    const bool isRunning = CallEngine({"StartEngine"});
    FreeLibrary(engine);
    std::exit(isRunning && GetModuleHandleW(kEngine) != nullptr ? 7 : 1);
}

TEST(SystemInADllDeathTest, StaysLoadedWhileItRunsAndLetsTheProcessEnd) {
    EXPECT_EXIT(FreeWhileRunningAndExit(), testing::ExitedWithCode(7), "");
}

void ExitDuringAJob() {
    LoadLibraryW(kEngine);
    std::exit(CallEngine({"StartEngine", "StartEndlessJob"}) ? 7 : 1);
}

TEST(SystemInADllDeathTest, SaysSoIfTheProcessEndsBeforeItsJobs) {
    EXPECT_EXIT(ExitDuringAJob(), testing::ExitedWithCode(7), "unfinished jobs");
}

}  // namespace
}  // namespace chika::jobs::test
