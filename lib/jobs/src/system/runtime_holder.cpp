#include "system/runtime_holder.hpp"

#include "diagnostics/messages.hpp"
#include "diagnostics/statistics.hpp"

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

void RuntimeHolder::Open(System& runtime) {
    Listen();
    const std::lock_guard lock(m_mutex);
    m_counted = &runtime;
    m_refusedWhileClosed = 0;
    m_wasClosedByFork = false;
    OpenToMembers(runtime);
    m_open.store(&runtime, kSeqCst);
}

void RuntimeHolder::OpenToMembers(System& system) {
    AdoptAsMainThread(system);
    m_runtimeId = system.Id();
}

void RuntimeHolder::AdoptAsMainThread(System& system) {
    m_mainContext = &system.Main();
    m_mainToken = t_thread.Token();
}

void RuntimeHolder::Close() {
    m_open.store(nullptr, kSeqCst);
    m_leases.AwaitHolders();
    m_runtimeId = kClosed;
    m_mainToken = 0;
    StopListening();
    const std::lock_guard lock(m_mutex);
    m_lastStatistics = ReadStatistics(*std::exchange(m_counted, nullptr));
}

void RuntimeHolder::CloseAndDestroy() {
    System* runtime = Running();
    Close();
    runtime->DetachThreads();
    m_firstGeneration = runtime->Slots().NextFirstGeneration();
    Delete(runtime->Settings().allocator, runtime);
    Unreserve();
}

void RuntimeHolder::OnForkedChild() {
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

Context* RuntimeHolder::FindAndBindMember() {
    Context* context = nullptr;
    if (t_thread.AsWorker().IsFor(m_runtimeId.load(kRelaxed))) {
        context = t_thread.AsWorker().GetContext();
    } else if (t_thread.HasToken(m_mainToken.load(kRelaxed))) {
        context = m_mainContext;
    }
    if (context != nullptr) t_thread.Bind({context->GetRuntime().Id(), *context});
    return context;
}

JobHandle RuntimeHolder::Refuse(Label label) {
    if (label.traits.StartsDetached()) ReportRefusal(nullptr, label.name);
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
    m_context = m_holder.FindAndBindMember();
    if (m_context != nullptr) return;
    m_before = t_thread.Current();
    m_lease = m_holder.m_leases.Take(t_thread.LastLease());
    t_thread.SetLastLease(m_lease);
    Runtime* runtime = m_holder.m_open.load(kSeqCst);
    if (runtime == nullptr) return;
    m_context = &runtime->UseOutsideContext(m_lease);
    m_context->SetIdle(false);
    t_thread.Bind({runtime->Id(), *m_context});
}

void ScopedContext::ReturnLease() {
    t_thread.Bind(m_before);
    if (m_context != nullptr) {
        m_context->SetIdle(true);
        m_context->GetRuntime().RequestRecount();
    }
    m_holder.m_leases.Return(m_lease);
}

}  // namespace chika::jobs::detail
