#include "core/host_thread.hpp"

#include "platform/pages.hpp"

#include <new>

namespace chika::jobs::detail {

constinit thread_local ThreadLocals t_thread;

namespace {

constinit Mutex g_unusedHostsMutex;
constinit HostThread* g_unusedHosts = nullptr;

// Static objects may be destroyed before any handler that Initialize has given to atexit, but not before this.
struct EndMarker {
    ~EndMarker() {
        t_thread.isEnding = true;
        if (HostThread* host = HostThread::BeginVisit()) {
            host->hasEnded = true;
            host->EndVisit();
        }
    }
};

}  // namespace

uint64_t ThisThreadsToken() {
    static std::atomic<uint64_t> last = 0;
    if (t_thread.token == 0) t_thread.token = ++last;
    return t_thread.token;
}

HostThread* HostThread::LockOwn() {
    HostThread* host = t_thread.host;
    if (host == nullptr) return nullptr;
    host->m_mutex.lock();
    if (host->m_token == t_thread.token) return host;
    host->m_mutex.unlock();
    t_thread.host = nullptr;
    return nullptr;
}

HostThread* HostThread::TakeUnused() {
    const std::lock_guard lock(g_unusedHostsMutex);
    if (g_unusedHosts != nullptr) return std::exchange(g_unusedHosts, g_unusedHosts->m_nextUnused);
    void* pages = platform::MapZeroedPages(sizeof(HostThread));
    return pages != nullptr ? ::new (pages) HostThread : nullptr;
}

void HostThread::BecomeThisThreads() {
#ifndef __MINGW32__  // which frees a thread's variables before it destroys them
    static thread_local const EndMarker marker;
#endif
    m_token = ThisThreadsToken();
    t_thread.host = this;
    hasEnded = false;
    stacks.Settle();
}

void HostThread::Link(Context& context) {
    context.thread = this;
    context.nextResident = std::exchange(m_residents, &context);
    ++m_residentCount;
}

void HostThread::Unlink(Context& context) {
    CHIKA_ASSERT(context.thread == this && !context.IsPinned());
    Context** link = &m_residents;
    while (*link != &context) link = &(*link)->nextResident;
    *link = context.nextResident;
    context.thread = nullptr;
    if (--m_residentCount != 0) return;
    CHIKA_ASSERT(m_visits == 0 && isolation == nullptr && woken.IsEmpty());
    m_token = 0;
    const std::lock_guard lock(g_unusedHostsMutex);
    m_nextUnused = std::exchange(g_unusedHosts, this);
}

bool HostThread::Join(Context& context) {
    HostThread* host = LockOwn();
    if (host == nullptr) {
        if (host = TakeUnused(); host == nullptr) return false;
        host->m_mutex.lock();
        host->BecomeThisThreads();
    }
    host->Link(context);
    host->m_mutex.unlock();
    return true;
}

void HostThread::Leave(Context& context) {
    if (HostThread* host = context.thread) {
        const std::lock_guard lock(host->m_mutex);
        host->Unlink(context);
    }
}

bool HostThread::TryAdopt(Context& context) {
    HostThread& old = *context.thread;
    {
        const std::lock_guard lock(old.m_mutex);
        if (!old.IsShared()) {
            if (old.m_visits == 0) old.BecomeThisThreads();
            return old.m_visits == 0;
        }
        if (context.IsPinned()) return false;
        old.Unlink(context);
    }
    if (!Join(context)) platform::Abort("the system has no memory to shut a job system down");
    return true;
}

HostThread* HostThread::BeginVisit() {
    HostThread* host = LockOwn();
    if (host == nullptr) return nullptr;
    ++host->m_visits;
    host->m_mutex.unlock();
    return host;
}

void HostThread::EndVisit() {
    const std::lock_guard lock(m_mutex);
    --m_visits;
}

void HostThread::BeforeFork() {
    g_unusedHostsMutex.lock();
}

void HostThread::AfterFork(bool isChild) {
    // In the child, a thread that is gone may have held the lock of any of them.
    if (isChild) g_unusedHosts = t_thread.host = nullptr;
    g_unusedHostsMutex.unlock();
}

}  // namespace chika::jobs::detail
