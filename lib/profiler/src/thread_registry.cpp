#include "thread_registry.hpp"

#include <algorithm>

namespace chika::profiler::detail {

ThreadLog* ThreadRegistry::Register() {
    const std::lock_guard lock(m_mutex);
    return m_living.emplace_back(std::make_shared<ThreadLog>(++m_lastId, m_setup)).get();
}

void ThreadRegistry::Retire(bool capturing) noexcept {
    const std::lock_guard lock(m_mutex);
    const auto found = std::ranges::find_if(m_living, &ThreadLog::IsThisThreads);
    if (found == m_living.end()) return;
    (*found)->Exit();
    const BufferContents& remains = (*found)->Remains();
    if (capturing || !remains.events.empty() || remains.dropped != 0) {
        m_exitedEvents += remains.events.size();
        m_exited.push_back(*found);
    }
    m_living.erase(found);

    while (m_exited.size() > kMaximumExited || m_exitedEvents > kBuffersForExited * m_setup.options.eventsPerThread) {
        const BufferContents& oldest = m_exited.front()->Remains();
        m_exitedEvents -= oldest.events.size();
        m_forgottenEvents += oldest.events.size() + oldest.dropped;
        m_exited.pop_front();
    }
}

uint64_t ThreadRegistry::Prepare(const CaptureOptions& options) {
    const std::lock_guard lock(m_mutex);
    m_setup = {m_setup.number + 1, options};
    m_exited.clear();
    m_exitedEvents = 0;
    m_forgottenEvents = 0;
    for (const auto& log : m_living) log->Prepare(m_setup);
    return m_setup.number;
}

void ThreadRegistry::AddTo(CaptureSnapshot& snapshot, uint64_t startTicks, double nanosecondsPerTick) const {
    std::unique_lock lock(m_mutex);
    std::vector<std::shared_ptr<ThreadLog>> logs = m_living;
    logs.insert(logs.end(), m_exited.begin(), m_exited.end());
    snapshot.droppedEvents += m_forgottenEvents;
    lock.unlock();

    std::sort(logs.begin(), logs.end(), [](auto& a, auto& b) { return a->Id() < b->Id(); });
    for (const auto& log : logs) log->AddTo(snapshot, startTicks, nanosecondsPerTick);
}

}  // namespace chika::profiler::detail
