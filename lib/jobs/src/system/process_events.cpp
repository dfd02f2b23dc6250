#include "system/process_events.hpp"

#include "worker/host_thread.hpp"

#include <cstdlib>
#include <mutex>

namespace chika::jobs::detail {

constinit ForkListener* chika_listeners = nullptr;

namespace {

// A handler runs before the destructors of the statics that are older than it, so each start adds one, up to this.
constexpr uint32_t kMostExitHandlers = 1024;

constinit Mutex g_listenersMutex;
constinit std::atomic<uint32_t> g_starts = 0;
constinit std::atomic<bool> g_isExiting = false;

void BeforeFork() {
    g_listenersMutex.lock();
    HostThread::BeforeFork();
}

void AfterFork() {
    HostThread::AfterFork(false);
    g_listenersMutex.unlock();
}

}  // namespace

void ForkListener::TellAllInChild() {
    while (chika_listeners != nullptr) std::exchange(chika_listeners, chika_listeners->m_nextListener)->OnForkedChild();
    HostThread::AfterFork(true);
    g_listenersMutex.unlock();
}

void ForkListener::Listen() {
    const uint32_t starts = g_starts++;
    if (starts == 0) platform::AtFork(BeforeFork, AfterFork, TellAllInChild);
    if (starts < kMostExitHandlers) std::atexit([] { g_isExiting = true; });
    const std::lock_guard lock(g_listenersMutex);
    m_nextListener = std::exchange(chika_listeners, this);
}

void ForkListener::StopListening() {
    const std::lock_guard lock(g_listenersMutex);
    ForkListener** link = &chika_listeners;
    while (*link != this) link = &(*link)->m_nextListener;
    *link = m_nextListener;
}

bool IsExiting() {
    return g_isExiting || t_thread.IsEnding();
}

}  // namespace chika::jobs::detail
