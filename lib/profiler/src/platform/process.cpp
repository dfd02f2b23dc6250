#include "platform/process.hpp"

#include <chika/profiler/detail/signal_block.hpp>

#ifndef _WIN32
#include <pthread.h>
#include <sys/resource.h>

#include <csignal>
#include <ctime>
#include <initializer_list>
#endif

namespace chika::profiler::detail {

#ifdef __linux__
// This does not use getrusage, whose times are updated only at the kernel's timer tick.
int64_t ThreadCpuNs() noexcept {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return int64_t{time.tv_sec} * 1'000'000'000 + time.tv_nsec;
}

int64_t VoluntarySwitches() noexcept {
    rusage usage{};
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}

void BecomeBatchThread() noexcept {
    const sched_param none{};
    pthread_setschedparam(pthread_self(), SCHED_BATCH, &none);
}
#else
void BecomeBatchThread() noexcept {}

int64_t ThreadCpuNs() noexcept {
    return 0;
}

int64_t VoluntarySwitches() noexcept {
    return 0;
}
#endif

#ifdef _WIN32
void CallAroundFork(void (*)(), void (*)(), void (*)()) {}

SignalBlock::SignalBlock() = default;
SignalBlock::~SignalBlock() = default;
#else
SignalBlock::SignalBlock() {
    static_assert(sizeof(sigset_t) <= sizeof m_oldMask);
    sigset_t blocked;
    sigfillset(&blocked);
    // A fault on the thread itself must still reach the program's crash handler.
    for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGABRT}) sigdelset(&blocked, fault);
    pthread_sigmask(SIG_BLOCK, &blocked, reinterpret_cast<sigset_t*>(m_oldMask));
}

SignalBlock::~SignalBlock() {
    pthread_sigmask(SIG_SETMASK, reinterpret_cast<const sigset_t*>(m_oldMask), nullptr);
}

void CallAroundFork(void (*before)(), void (*inParent)(), void (*inChild)()) {
    pthread_atfork(before, inParent, inChild);
}
#endif

}  // namespace chika::profiler::detail
