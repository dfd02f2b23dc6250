#include <fcntl.h>
#include <fmt/format.h>
#include <io.h>

#include <filesystem>
#include <random>

#include "support/platform/clocks.hpp"
#include "support/platform/system.hpp"
#include "support/platform/windows.hpp"
#include "support/text.hpp"

namespace chika::bench {
namespace {

std::string MachineSetting(const char* key, const char* name) {
    char text[256] = "";
    DWORD size = sizeof text;
    RegGetValueA(HKEY_LOCAL_MACHINE, key, name, RRF_RT_REG_SZ, nullptr, text, &size);
    return std::string(Trim(text));
}

}  // namespace

void PrepareExactSleeps() {}

// Sleep() would round up to the timer tick.
void SleepFor(double nanoseconds) {
    constexpr DWORD kHighResolution = 2;
    if (nanoseconds <= 0) return;
    const OwnedHandle timer(CreateWaitableTimerExW(nullptr, nullptr, kHighResolution, TIMER_ALL_ACCESS));
    LARGE_INTEGER due{};
    due.QuadPart = -1 - static_cast<LONGLONG>(nanoseconds / 100);
    if (!timer || !SetWaitableTimer(timer.get(), &due, 0, nullptr, nullptr, FALSE)) ThrowLastError("SetWaitableTimer");
    WaitForSingleObject(timer.get(), INFINITE);
}

double CpuClock::TickNs() {
    return 1e9 / 64;
}

CpuClock::CpuClock() = default;

CpuClock::Reading CpuClock::Read() const {
    return {CpuTimeNs(GetCurrentProcess()), NowNs()};
}

void PrepareStandardStreams() {
    for (FILE* stream : {stdin, stdout, stderr}) _setmode(_fileno(stream), _O_BINARY);
    // The console outlives this process, so its code page is restored at exit.
    static const UINT kCodePage = GetConsoleOutputCP();
    SetConsoleOutputCP(CP_UTF8);
    std::atexit([] {
        std::fflush(nullptr);
        SetConsoleOutputCP(kCodePage);
    });
}

static bool IsAnsiTerminal(DWORD stream) {
    HANDLE handle = GetStdHandle(stream);
    DWORD mode = 0;
    return GetConsoleMode(handle, &mode) && SetConsoleMode(handle, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

bool ErrorsGoToTerminal() {
    return IsAnsiTerminal(STD_ERROR_HANDLE);
}

bool OutputGoesToTerminal() {
    return IsAnsiTerminal(STD_OUTPUT_HANDLE);
}

void RunOnlyWhenIdle() {
    SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_IDLE);
}

int OwnProcessId() {
    return static_cast<int>(GetCurrentProcessId());
}

bool IsWritable(const std::string& path) {
    constexpr int kWrite = 2;
    return _access(path.c_str(), kWrite) == 0;
}

// The full path of a device has a fixed prefix: NUL becomes \\.\NUL.
bool IsDevice(const std::string& path) {
    char full[MAX_PATH] = "";
    GetFullPathNameA(path.c_str(), sizeof full, full, nullptr);
    return std::string_view(full).starts_with(R"(\\.\)");
}

// On Windows each user has a private temporary folder, so no permissions need to be set.
std::string MakeTemporaryFolder() {
    for (std::random_device random;;) {
        const auto path = std::filesystem::temp_directory_path() / fmt::format("chikajobs-{:08x}", random());
        if (std::filesystem::create_directory(path)) return path.string();
    }
}

void RemoveEntry(const char* path) {
    if (!DeleteFileA(path)) RemoveDirectoryA(path);
}

std::string ProcessorName() {
    return MachineSetting(R"(HARDWARE\DESCRIPTION\System\CentralProcessor\0)", "ProcessorNameString");
}

std::string SystemName() {
    return "Windows build " + MachineSetting(R"(SOFTWARE\Microsoft\Windows NT\CurrentVersion)", "CurrentBuildNumber");
}

void KeepFreedMemory() {}
void SpreadThreads() {}

}  // namespace chika::bench
