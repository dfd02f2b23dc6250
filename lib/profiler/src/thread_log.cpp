#include "thread_log.hpp"

#include <chika/profiler/detail/failure.hpp>

#include "platform/clock.hpp"

#include <algorithm>

namespace chika::profiler::detail {

ThreadLog::ThreadLog(uint32_t id, const CaptureSetup& setup, std::mutex& mutex)
    : m_id(id), m_bornTicks(AwakeTicks()), m_mutex(mutex), m_setup(setup) {}

bool ThreadLog::Prepare() {
    if (m_prepared && !m_prepared->Fits(m_setup.options)) m_prepared.reset();
    return !IsKnown() || PrepareBuffer();
}

bool ThreadLog::PrepareBuffer() {
    if (m_prepared || (m_buffer && m_buffer->Fits(m_setup.options))) return true;
    m_prepared = EventBuffer::Make(m_setup.options);
    if (m_prepared) m_prepared->Touch();
    return m_prepared != nullptr;
}

void ThreadLog::Rename(std::string_view name, bool capturing) {
    const std::lock_guard lock(m_mutex);
    FitsInMemory([&] { m_name = name; });
    if (capturing) PrepareBuffer();
}

void ThreadLog::SetRole(ThreadRole role, bool capturing) {
    const std::lock_guard lock(m_mutex);
    m_role = role;
    if (capturing) PrepareBuffer();
}

ThreadLog::Joined ThreadLog::Join(uint64_t captureNumber) noexcept {
    const std::lock_guard lock(m_mutex);
    if (captureNumber != m_setup.number) return {};
    if (m_joined != captureNumber) {
        if (m_prepared) {
            m_buffer = std::move(m_prepared);
        } else if (!m_buffer || !m_buffer->Fits(m_setup.options)) {
            m_buffer = EventBuffer::Make(m_setup.options);
        }
        if (!m_buffer) return {};
        m_buffer->Clear();
        m_joined = captureNumber;
    }
    return {m_buffer.get(), m_setup.options.cpuTime};
}

uint64_t ThreadLog::Recorded() const {
    return m_buffer && m_joined == m_setup.number ? m_buffer->Recorded() : m_remains.recorded;
}

void ThreadLog::Exit() noexcept {
    m_exitTicks = AwakeTicks();
    if (m_buffer && m_joined == m_setup.number) {
        m_remains.recorded = m_buffer->Recorded();
        FitsInMemory([&] { m_remains = m_buffer->Copy(); });
    }
    m_buffer.reset();
    m_prepared.reset();
}

void ThreadLog::LeaveInParent() noexcept {
    // The child's new threads may be given the same id.
    m_thread = {};
    if (!m_exitTicks) m_exitTicks = AwakeTicks();
}

void ThreadLog::AddTo(CaptureSnapshot& snapshot, const CaptureCursor& clock, uint64_t& eventsRead) const {
    const auto toTime = [&](uint64_t ticks) {
        const auto sinceStart = std::max<int64_t>(static_cast<int64_t>(ticks - clock.startTicks), 0);
        return static_cast<int64_t>(static_cast<double>(sinceStart) * clock.nanosecondsPerTick);
    };
    ThreadEvents thread;
    std::unique_lock lock(m_mutex);
    const bool joined = m_joined == m_setup.number;
    if (!joined && !IsKnown()) return;
    thread.id = m_id;
    thread.name = m_name;
    thread.role = m_role;
    thread.bornNs = toTime(m_bornTicks);
    if (m_exitTicks) thread.exitedNs = toTime(*m_exitTicks);
    const std::shared_ptr<const EventBuffer> buffer = joined ? m_buffer : nullptr;
    const bool exited = HasExited();
    lock.unlock();

    // What remains of a thread that has exited never changes again.
    const BufferContents copied = buffer ? buffer->Copy(eventsRead) : BufferContents{};
    const BufferContents& contents = buffer || !exited ? copied : m_remains;
    const uint64_t end = contents.first + contents.events.size();
    const uint64_t first = std::clamp(eventsRead, contents.first, end);
    thread.lostBeginning = first > eventsRead;
    thread.lostEnd = contents.recorded > std::max(end, eventsRead);
    thread.events.reserve(static_cast<size_t>(end - first));
    int64_t timeNs = 0;
    for (auto index = static_cast<size_t>(first - contents.first); index < contents.events.size(); ++index) {
        Event event = contents.events[index].Unpack(clock.startTicks, clock.nanosecondsPerTick);
        // The first event after a loss must say when the record is whole again.
        if (thread.lostBeginning && thread.events.empty() && !IsTimed(event.kind)) continue;
        event.timeNs = timeNs = std::max(timeNs, event.timeNs);
        thread.events.push_back(event);
    }
    snapshot.droppedEvents += contents.recorded - eventsRead - thread.events.size();
    eventsRead = contents.recorded;
    snapshot.threads.push_back(std::move(thread));
}

}  // namespace chika::profiler::detail
