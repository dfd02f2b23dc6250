#include "worker/background_queue.hpp"

#include <algorithm>

namespace chika::jobs::detail {

BackgroundQueue::Idler* BackgroundQueue::FindFreeIdler() const {
    Idler* found = std::ranges::find(m_idle, false, &Idler::hasParkedJob);
    return found != m_idle.end() ? found : nullptr;
}

void BackgroundQueue::RemoveIdler(const Context& context) {
    if (m_called == &context) m_called = nullptr;
    Idler* found = std::ranges::find(m_idle, &context, &Idler::context);
    if (found == m_idle.end()) return;
    *found = m_idle.Last();
    m_idle.RemoveLast();
    m_idleCount.store(static_cast<uint32_t>(m_idle.size()), kRelaxed);
}

BackgroundQueue::Call BackgroundQueue::CallOne() {
    if (m_entries.IsEmpty() || m_called != nullptr || m_isThreadStarting) return {};
    const Idler* idler = FindFreeIdler();
    if (idler == nullptr && m_threads.load(kRelaxed) < m_mostThreads) {
        m_threads.fetch_add(1, kRelaxed);
        m_isThreadStarting = true;
        return {.startsThread = true};
    }
    if (idler == nullptr && m_idle.empty()) return {.isStranded = m_mostThreads == 0};
    Context& context = *(idler != nullptr ? idler : m_idle.begin())->context;
    RemoveIdler(context);
    m_called = &context;
    return {.wake = &context.Thread()};
}

BackgroundQueue::Call BackgroundQueue::Push(Entry entry, JobPriority priority) {
    const std::lock_guard lock(m_mutex);
    // By priority, and then the oldest first.
    m_entries.PushHeap({entry, ~(static_cast<uint64_t>(priority) << 62 | m_pushes++)});
    return CallOne();
}

Entry BackgroundQueue::Take(Context& context, bool hasParkedJob) {
    const std::lock_guard lock(m_mutex);
    RemoveIdler(context);
    const bool othersCan = m_called != nullptr || m_isThreadStarting || FindFreeIdler() != nullptr ||
                           m_threads.load(kRelaxed) < m_mostThreads;
    while (!m_entries.IsEmpty() && context.Store().IsStale(m_entries.Front().entry)) m_entries.PopHeap();
    if (!m_entries.IsEmpty() && !(hasParkedJob && othersCan)) return m_entries.PopHeap();
    m_idle.AddReserved(Idler{&context, hasParkedJob});
    m_idleCount.store(static_cast<uint32_t>(m_idle.size()), kRelaxed);
    return 0;
}

void BackgroundQueue::StopIdling(Context& context) {
    const std::lock_guard lock(m_mutex);
    RemoveIdler(context);
}

BackgroundQueue::Call BackgroundQueue::CallForRest() {
    const std::lock_guard lock(m_mutex);
    return CallOne();
}

void BackgroundQueue::NoteStart(bool hasSucceeded) {
    const std::lock_guard lock(m_mutex);
    m_isThreadStarting = false;
    if (!hasSucceeded) m_mostThreads = m_threads.fetch_sub(1, kRelaxed) - 1;
}

Entry BackgroundQueue::TakeStranded() {
    const std::lock_guard lock(m_mutex);
    return m_entries.IsEmpty() ? 0 : m_entries.PopHeap();
}

}  // namespace chika::jobs::detail
