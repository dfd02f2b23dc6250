#include "thread_registry.hpp"

#include <chika/profiler/detail/failure.hpp>

#include <algorithm>

namespace chika::profiler::detail {

ThreadLog* ThreadRegistry::Register() {
    const std::lock_guard lock(m_mutex);
    return m_living.emplace_back(std::make_shared<ThreadLog>(++m_lastId, m_setup, m_mutex)).get();
}

void ThreadRegistry::Retire(bool capturing) noexcept {
    const std::lock_guard lock(m_mutex);
    const auto found = std::ranges::find_if(m_living, &ThreadLog::IsThisThreads);
    if (found == m_living.end()) return;
    (*found)->Exit();
    const BufferContents& remains = (*found)->Remains();
    if ((capturing || remains.recorded != 0) && FitsInMemory([&] { m_exited.push_back(*found); })) {
        m_exitedEvents += remains.events.size();
    }
    m_living.erase(found);

    while (m_exited.size() > kMaximumExited || m_exitedEvents > kBuffersForExited * m_setup.options.eventsPerThread) {
        const BufferContents& oldest = m_exited.front()->Remains();
        m_exitedEvents -= oldest.events.size();
        m_forgottenEvents += oldest.recorded;
        m_exited.pop_front();
    }
}

uint64_t ThreadRegistry::Prepare(const CaptureOptions& options) {
    const std::lock_guard lock(m_mutex);
    m_setup = {m_setup.number + 1, options};
    m_exited.clear();
    m_exitedEvents = 0;
    m_forgottenEvents = 0;
    std::erase_if(m_living, [](const auto& log) { return log->HasExited(); });
    return std::ranges::all_of(m_living, &ThreadLog::Prepare) ? m_setup.number : 0;
}

std::vector<std::shared_ptr<ThreadLog>> ThreadRegistry::AllLogs() const {
    std::vector<std::shared_ptr<ThreadLog>> logs = m_living;
    logs.insert(logs.end(), m_exited.begin(), m_exited.end());
    std::sort(logs.begin(), logs.end(), [](auto& a, auto& b) { return a->Id() < b->Id(); });
    return logs;
}

void ThreadRegistry::SkipRecorded(CaptureCursor& cursor) const {
    const std::lock_guard lock(m_mutex);
    for (const auto& log : AllLogs()) cursor.eventsRead[log->Id()] = log->Recorded();
    cursor.eventsRead[kForgottenThreads] = m_forgottenEvents;
}

void ThreadRegistry::AddTo(CaptureSnapshot& snapshot, CaptureCursor& cursor) const {
    std::unique_lock lock(m_mutex);
    const std::vector<std::shared_ptr<ThreadLog>> logs = AllLogs();
    std::map<uint32_t, uint64_t> eventsRead{{kForgottenThreads, m_forgottenEvents}};
    lock.unlock();

    for (const auto& log : logs) {
        const auto earlier = cursor.eventsRead.extract(log->Id());
        log->AddTo(snapshot, cursor, eventsRead[log->Id()] = earlier ? earlier.mapped() : 0);
    }
    // Of the events of forgotten threads, those that this cursor had not read are dropped.
    uint64_t unread = eventsRead[kForgottenThreads];
    for (const auto& [id, count] : cursor.eventsRead) unread -= std::min(count, unread);
    snapshot.droppedEvents += unread;
    cursor.eventsRead = std::move(eventsRead);
}

void ThreadRegistry::LeaveOtherThreadsInParent() noexcept {
    for (const auto& log : m_living) {
        if (!log->IsThisThreads()) log->LeaveInParent();
    }
}

}  // namespace chika::profiler::detail
