#include <atomic>

#include "support/platform/interrupt.hpp"
#include "support/platform/process.hpp"
#include "support/platform/temporary.hpp"
#include "support/platform/windows.hpp"

namespace chika::bench {
namespace {

std::atomic<bool> interruptsAreCaught = false;
std::atomic<bool> interruptCame = false;

// Windows calls this on a separate thread. When the console closes, it ends the program as soon as this returns.
BOOL WINAPI OnConsoleEvent(DWORD event) {
    const bool isKey = event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT;
    if (!interruptCame.exchange(true) && interruptsAreCaught && isKey) return TRUE;
    StopChildProcesses();
    TemporaryPath::RemoveAll();
    constexpr UINT kInterrupted = 130;
    return TerminateProcess(GetCurrentProcess(), kInterrupted);
}

}  // namespace

void CleanUpOnInterrupt() {
    SetConsoleCtrlHandler(OnConsoleEvent, TRUE);
}

void CatchInterrupts() {
    interruptsAreCaught = true;
}

bool WasInterrupted() {
    return interruptCame;
}

}  // namespace chika::bench
