#include "core/runtime_holder.hpp"

#include "core/shutdown.hpp"
#include "core/statistics.hpp"

#include <utility>

namespace chika::jobs::detail {

constinit thread_local Binding t_binding;

namespace {

// A worker may call into another job system, which changes t_binding.
constinit thread_local Binding t_ownWorker;
constinit thread_local uint32_t t_lastLease = 0;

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

void RuntimeHolder::Open(std::unique_ptr<Runtime> runtime) {
    const std::lock_guard lock(m_mutex);
    m_runtime = std::move(runtime);
    m_refusedWhileClosed = 0;
    AdoptAsMainThread();
    m_runtimeId = m_runtime->id;
    m_open.store(m_runtime.get(), kSeqCst);
}

void RuntimeHolder::AdoptAsMainThread() {
    m_mainThread = std::this_thread::get_id();
}

// Afterwards every visitor sees what this thread stored before.
void RuntimeHolder::AwaitVisitors() const {
    for (const Lease& lease : m_leases) {
        const uint32_t turn = lease.turn.load(kSeqCst);
        while (turn % 2 == 1 && lease.turn.load(kAcquire) == turn) std::this_thread::yield();
    }
}

void RuntimeHolder::Close() {
    m_open.store(nullptr, kSeqCst);
    AwaitVisitors();
    m_runtimeId = kClosed;
    m_mainThread = std::thread::id();
    std::unique_ptr<Runtime> runtime;
    {
        const std::lock_guard lock(m_mutex);
        m_lastStatistics = ReadStatistics(*m_runtime);
        runtime = std::move(m_runtime);
    }
    m_firstGeneration = runtime->slots.NextFirstGeneration();
    runtime.reset();
    Unreserve();
}

void RuntimeHolder::BindWorker(Context* context) {
    t_ownWorker = context != nullptr ? Binding{context->runtime.id, context} : Binding{};
    t_binding = t_ownWorker;
}

JobHandle RuntimeHolder::Refuse() {
    ++m_refusedWhileClosed;
    return kRefused;
}

JobSystemStatistics RuntimeHolder::Statistics() const {
    const std::lock_guard lock(m_mutex);
    JobSystemStatistics statistics = m_runtime ? ReadStatistics(*m_runtime) : m_lastStatistics;
    statistics.rejectedJobs += m_refusedWhileClosed;
    return statistics;
}

// Threads that collide move on and remember where, so each soon has a lease that no other touches.
uint32_t RuntimeHolder::TakeLease() {
    for (uint32_t tries = 1;; ++tries) {
        auto& turn = m_leases[t_lastLease].turn;
        uint32_t seen = turn.load(kRelaxed);
        if (seen % 2 == 0 && turn.compare_exchange_strong(seen, seen + 1, kSeqCst, kRelaxed)) return t_lastLease;
        t_lastLease = (t_lastLease + 1) % kOutsideContexts;
        if (tries % kOutsideContexts == 0) std::this_thread::yield();
    }
}

void RuntimeHolder::ReturnLease(uint32_t lease) {
    auto& turn = m_leases[lease].turn;
    turn.store(turn.load(kRelaxed) + 1, kRelease);
}

ScopedContext::ScopedContext(RuntimeHolder& holder) : m_holder(holder), m_before(t_binding) {
    if (holder.IsBound()) {
        m_context = t_binding.context;
    } else if (t_ownWorker.runtimeId == holder.m_runtimeId.load(kRelaxed)) {
        m_context = t_ownWorker.context;
    } else if (holder.m_mainThread.load(kRelaxed) == std::this_thread::get_id()) {
        Runtime* runtime = holder.m_open.load(kAcquire);
        if (runtime != nullptr) m_context = &runtime->Main();
    } else {
        m_lease = holder.TakeLease();
        if (Runtime* runtime = holder.m_open.load(kSeqCst)) {
            m_context = runtime->contexts[1 + runtime->workerCount + m_lease].get();
            for (uint32_t used = runtime->outsideInUse.load(kSeqCst); used <= m_lease;) {
                if (runtime->outsideInUse.compare_exchange_weak(used, m_lease + 1, kSeqCst, kSeqCst)) break;
            }
        }
    }
    if (m_context != nullptr) t_binding = {m_context->runtime.id, m_context};
}

ScopedContext::~ScopedContext() {
    if (m_lease == kNoLease) return;
    t_binding = m_before;
    if (m_context != nullptr) RequestRecount(m_context->runtime);
    m_holder.ReturnLease(m_lease);
}

}  // namespace chika::jobs::detail
