#include "measure/interrupt.hpp"

#include <atomic>
#include <csignal>
#include <ctime>

namespace chika::bench {
namespace {

std::atomic<time_t> interruptedAt = 0;

// Tools such as timeout signal a process and then its group, so a signal that follows at once is the same one.
void OnInterrupt(int number) {
    const time_t now = time(nullptr);
    time_t first = 0;
    if (interruptedAt.compare_exchange_strong(first, now) || now - first < 2) return;
    signal(number, SIG_DFL);
    raise(number);
}

}  // namespace

void CatchInterrupts() {
    struct sigaction action = {};
    action.sa_handler = OnInterrupt;
    action.sa_flags = SA_RESTART;
    sigaction(SIGINT, &action, nullptr);
    sigaction(SIGTERM, &action, nullptr);
}

bool WasInterrupted() {
    return interruptedAt != 0;
}

}  // namespace chika::bench
