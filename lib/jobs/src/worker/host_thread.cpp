#include "worker/host_thread.hpp"

#include "platform/pages.hpp"

#include <new>

namespace chika::jobs::detail {

namespace {

constinit Mutex g_unusedHostsMutex;
constinit HostThread* g_unusedHosts = nullptr;

}  // namespace

// A static JobSystem may be destroyed before the handler that Initialize has given to atexit runs. It is never
// destroyed before this is, so this is how its destructor knows that the process is exiting.
struct HostThread::EndMarker {
    ~EndMarker() {
        t_thread.NoteEnding();
        if (HostThread* host = RetainOwn()) {
            host->m_hasEnded = true;
            host->Release();
        }
    }
};

HostThread* HostThread::LockOwn() {
    HostThread* host = t_thread.m_host;
    if (host == nullptr) return nullptr;
    host->m_mutex.lock();
    if (t_thread.HasToken(host->m_token)) return host;
    host->m_mutex.unlock();
    t_thread.m_host = nullptr;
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
    m_token = t_thread.Token();
    t_thread.m_host = this;
    m_hasEnded = false;
    m_stacks.Settle();
}

void HostThread::Link(Context& context) {
    context.m_thread = this;
    context.m_nextOfThread = std::exchange(m_contexts, &context);
    ++m_contextCount;
}

void HostThread::Unlink(Context& context) {
    CHIKA_ASSERT(context.m_thread == this && !context.IsRetained());
    Context** link = &m_contexts;
    while (*link != &context) link = &(*link)->m_nextOfThread;
    *link = context.m_nextOfThread;
    context.m_thread = nullptr;
    if (--m_contextCount != 0) return;
    CHIKA_ASSERT(m_references == 0 && m_sources.Newest() == nullptr && m_woken.IsEmpty());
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
    if (HostThread* host = context.m_thread) {
        const std::lock_guard lock(host->m_mutex);
        host->Unlink(context);
    }
}

bool HostThread::TryAdopt(Context& context) {
    HostThread& old = context.Thread();
    {
        const std::lock_guard lock(old.m_mutex);
        if (!old.IsShared()) {
            if (old.m_references == 0) old.BecomeThisThreads();
            return old.m_references == 0;
        }
        if (context.IsRetained()) return false;
        old.Unlink(context);
    }
    if (!Join(context)) platform::Abort("the system has no memory to shut a job system down");
    return true;
}

HostThread* HostThread::RetainOwn() {
    HostThread* host = LockOwn();
    if (host == nullptr) return nullptr;
    ++host->m_references;
    host->m_mutex.unlock();
    return host;
}

void HostThread::Release() {
    const std::lock_guard lock(m_mutex);
    --m_references;
}

void HostThread::BeforeFork() {
    g_unusedHostsMutex.lock();
}

void HostThread::AfterFork(bool isChild) {
    // In the child, a thread that is gone may have held the lock of any of them.
    if (isChild) g_unusedHosts = t_thread.m_host = nullptr;
    g_unusedHostsMutex.unlock();
}

}  // namespace chika::jobs::detail
