#include "support/platform/interrupt.hpp"

#include <atomic>
#include <csignal>
#include <ctime>

#include "support/platform/process.hpp"
#include "support/platform/temporary.hpp"

namespace chika::bench {
namespace {

constexpr int kInterrupts[] = {SIGINT, SIGTERM, SIGHUP};

std::atomic<time_t> interruptedAt = 0;

void EndNow(int number) {
    StopChildProcesses();
    TemporaryPath::RemoveAll();
    signal(number, SIG_DFL);
    raise(number);
}

// Tools such as `timeout` signal a process and then its whole group. A second signal that follows at once therefore
// counts as the same interrupt.
void SetFlag(int number) {
    const time_t now = time(nullptr);
    time_t first = 0;
    if (!interruptedAt.compare_exchange_strong(first, now) && now - first >= 2) EndNow(number);
}

bool IsIgnored(int number) {
    struct sigaction action = {};
    sigaction(number, nullptr, &action);
    return action.sa_handler == SIG_IGN;
}

void Handle(int number, void (*handler)(int)) {
    struct sigaction action = {};
    action.sa_handler = handler;
    action.sa_flags = SA_RESTART;
    sigaction(number, &action, nullptr);
}

void HandleUnlessIgnored(void (*handler)(int)) {
    for (const int number : kInterrupts) {
        if (!IsIgnored(number)) Handle(number, handler);
    }
}

}  // namespace

void CleanUpOnInterrupt() {
    HandleUnlessIgnored(EndNow);
}

void CatchInterrupts() {
    HandleUnlessIgnored(SetFlag);
    Handle(SIGINT, SetFlag);  // even if it is ignored, as it is in a script's background commands
}

bool WasInterrupted() {
    return interruptedAt != 0;
}

void StopHandlingInterrupts() {
    HandleUnlessIgnored(SIG_DFL);
}

}  // namespace chika::bench
