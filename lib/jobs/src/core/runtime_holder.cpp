#include "core/runtime_holder.hpp"

#include "core/process_events.hpp"
#include "core/shutdown.hpp"
#include "core/statistics.hpp"

#include <mutex>
#include <utility>

namespace chika::jobs::detail {
namespace {

// Far apart for each job system, so that one's handles are stale in another and differ in a trace.
uint32_t SpreadGeneration() {
    static std::atomic<uint32_t> count = 0;
    return 1 + count++ * 0x9E3779B1;
}

}  // namespace

RuntimeHolder::RuntimeHolder() : m_firstGeneration(SpreadGeneration()) {}

bool RuntimeHolder::Reserve() {
    return !m_reserved.exchange(true);
}

void RuntimeHolder::Unreserve() {
    m_reserved = false;
}

void RuntimeHolder::Open(Runtime& runtime) {
    WatchProcessEvents(*this);
    const std::lock_guard lock(m_mutex);
    m_counted = &runtime;
    m_refusedWhileClosed = 0;
    m_wasClosedByFork = false;
    AdoptAsMainThread();
    m_runtimeId = runtime.id;
    m_open.store(&runtime, kSeqCst);
}

void RuntimeHolder::AdoptAsMainThread() {
    m_mainToken = ThisThreadsToken();
}

void RuntimeHolder::Close() {
    m_open.store(nullptr, kSeqCst);
    AwaitVisitors();
    m_runtimeId = kClosed;
    m_mainToken = 0;
    StopWatchingProcessEvents(*this);
    const std::lock_guard lock(m_mutex);
    m_lastStatistics = ReadStatistics(*std::exchange(m_counted, nullptr));
}

void RuntimeHolder::CloseAndDestroy() {
    Runtime* runtime = Running();
    Close();
    m_firstGeneration = runtime->slots.NextFirstGeneration();
    Delete(runtime->settings.allocator, runtime);
    Unreserve();
}

void RuntimeHolder::CloseInForkedChild() {
    m_open.store(nullptr, kRelaxed);
    m_runtimeId = kClosed;
    m_mainToken = 0;
    m_leases.Reset();
    m_mutex.ResetAfterFork();
    m_counted = nullptr;
    m_firstGeneration = SpreadGeneration();
    m_refusedWhileClosed = 0;
    m_wasClosedByFork = true;
    Unreserve();
}

void RuntimeHolder::BindWorker(Context* context) {
    t_thread.worker = context != nullptr ? Binding{context->runtime.id, context} : Binding{};
    t_thread.binding = t_thread.worker;
}

Context* RuntimeHolder::FindAndBindResident() {
    Context* context = nullptr;
    if (t_thread.worker.runtimeId == m_runtimeId.load(kRelaxed)) {
        context = t_thread.worker.context;
    } else if (t_thread.token != 0 && m_mainToken.load(kRelaxed) == t_thread.token) {
        if (Runtime* runtime = Running()) context = &runtime->Main();
    }
    if (context != nullptr) t_thread.binding = {context->runtime.id, context};
    return context;
}

JobHandle RuntimeHolder::Refuse() {
    if (m_refusedWhileClosed++ == 0 && WasClosedByFork()) platform::PrintLine(kForkedMessage);
    return kRefused;
}

JobSystemStatistics RuntimeHolder::Statistics() const {
    const std::lock_guard lock(m_mutex);
    JobSystemStatistics statistics = m_counted != nullptr ? ReadStatistics(*m_counted) : m_lastStatistics;
    statistics.rejectedJobs += m_refusedWhileClosed;
    return statistics;
}

void ScopedContext::Bind() {
    m_context = m_holder.FindAndBindResident();
    if (m_context != nullptr) return;
    m_before = t_thread.binding;
    m_lease = t_thread.lastLease = m_holder.m_leases.Take(t_thread.lastLease);
    Runtime* runtime = m_holder.m_open.load(kSeqCst);
    if (runtime == nullptr) return;
    m_context = &runtime->contexts[1 + runtime->workerCount + m_lease];
    for (uint32_t used = runtime->outsideInUse.load(kSeqCst); used <= m_lease;) {
        if (runtime->outsideInUse.compare_exchange_weak(used, m_lease + 1, kSeqCst, kSeqCst)) break;
    }
    t_thread.binding = {runtime->id, m_context};
}

void ScopedContext::ReturnLease() {
    t_thread.binding = m_before;
    if (m_context != nullptr) RequestRecount(m_context->runtime);
    m_holder.m_leases.Return(m_lease);
}

}  // namespace chika::jobs::detail
