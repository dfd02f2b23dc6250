#include "core/process_events.hpp"

#include "core/debugger.hpp"
#include "core/runtime_holder.hpp"

#include <cstdlib>
#include <mutex>

namespace chika::jobs::detail {
namespace {

// A handler runs before the destructors of the statics that are older than it, so each start adds one, up to this.
constexpr uint32_t kMostExitHandlers = 1024;

constinit Mutex g_openHoldersMutex;
constinit RuntimeHolder*& g_openHolders = chika_debugger.openHolders;
constinit std::atomic<uint32_t> g_starts = 0;
constinit std::atomic<bool> g_isExiting = false;

void BeforeFork() {
    g_openHoldersMutex.lock();
    HostThread::BeforeFork();
}

void AfterFork() {
    HostThread::AfterFork(false);
    g_openHoldersMutex.unlock();
}

void InForkedChild() {
    while (g_openHolders != nullptr) std::exchange(g_openHolders, g_openHolders->nextOpen)->CloseInForkedChild();
    HostThread::AfterFork(true);
    g_openHoldersMutex.unlock();
}

}  // namespace

void WatchProcessEvents(RuntimeHolder& holder) {
    const uint32_t starts = g_starts++;
    if (starts == 0) platform::AtFork(BeforeFork, AfterFork, InForkedChild);
    if (starts < kMostExitHandlers) std::atexit([] { g_isExiting = true; });
    const std::lock_guard lock(g_openHoldersMutex);
    holder.nextOpen = std::exchange(g_openHolders, &holder);
}

void StopWatchingProcessEvents(RuntimeHolder& holder) {
    const std::lock_guard lock(g_openHoldersMutex);
    RuntimeHolder** link = &g_openHolders;
    while (*link != &holder) link = &(*link)->nextOpen;
    *link = holder.nextOpen;
}

bool IsExiting() {
    return g_isExiting || t_thread.isEnding;
}

}  // namespace chika::jobs::detail
