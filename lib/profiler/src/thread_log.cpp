#include "thread_log.hpp"

#include "platform/clock.hpp"

#include <algorithm>
#include <new>

namespace chika::profiler::detail {

ThreadLog::ThreadLog(uint32_t id, const CaptureSetup& setup) : m_id(id), m_bornTicks(ReadTicks()), m_setup(setup) {}

void ThreadLog::Prepare(const CaptureSetup& setup) {
    const std::lock_guard lock(m_mutex);
    m_setup = setup;
    if (m_prepared && !m_prepared->Fits(setup.options)) m_prepared.reset();
    if (IsKnown()) PrepareBuffer();
}

void ThreadLog::PrepareBuffer() {
    if (m_prepared || (m_buffer && m_buffer->Fits(m_setup.options))) return;
    m_prepared = std::make_shared<EventBuffer>(m_setup.options);
    m_prepared->Touch();
}

void ThreadLog::Rename(std::string_view name, bool capturing) {
    const std::lock_guard lock(m_mutex);
    m_name = name;
    if (capturing) PrepareBuffer();
}

void ThreadLog::SetRole(ThreadRole role, bool capturing) {
    const std::lock_guard lock(m_mutex);
    m_role = role;
    if (capturing) PrepareBuffer();
}

EventBuffer* ThreadLog::Join(uint64_t captureNumber) noexcept {
    const std::lock_guard lock(m_mutex);
    if (captureNumber != m_setup.number) return nullptr;
    if (m_joined == captureNumber) return m_buffer.get();
    try {
        if (m_prepared) {
            m_buffer = std::move(m_prepared);
        } else if (!m_buffer || !m_buffer->Fits(m_setup.options)) {
            m_buffer = std::make_shared<EventBuffer>(m_setup.options);
        }
    } catch (const std::bad_alloc&) {
        return nullptr;
    }
    m_buffer->Clear();
    m_joined = captureNumber;
    return m_buffer.get();
}

void ThreadLog::Exit() noexcept {
    const std::lock_guard lock(m_mutex);
    m_exitTicks = ReadTicks();
    try {
        if (m_buffer && m_joined == m_setup.number) m_remains = m_buffer->Copy();
    } catch (const std::bad_alloc&) {
        m_remains.dropped = 1;
    }
    m_buffer.reset();
    m_prepared.reset();
}

void ThreadLog::AddTo(CaptureSnapshot& snapshot, uint64_t startTicks, double nanosecondsPerTick) const {
    const auto toTime = [&](uint64_t ticks) {
        const auto sinceStart = std::max<int64_t>(static_cast<int64_t>(ticks - startTicks), 0);
        return static_cast<int64_t>(static_cast<double>(sinceStart) * nanosecondsPerTick);
    };
    ThreadEvents thread;
    std::unique_lock lock(m_mutex);
    const bool joined = m_joined == m_setup.number;
    if (!joined && !IsKnown()) return;
    thread.id = m_id;
    thread.name = m_name;
    thread.role = m_role;
    thread.bornNs = toTime(m_bornTicks);
    if (m_exitTicks != 0) thread.exitedNs = toTime(m_exitTicks);
    const bool ring = m_setup.options.ring;
    const std::shared_ptr<const EventBuffer> buffer = joined ? m_buffer : nullptr;
    BufferContents contents = m_remains;
    lock.unlock();

    if (buffer) contents = buffer->Copy();
    thread.lostBeginning = contents.dropped != 0 && ring;
    thread.lostEnd = contents.dropped != 0 && !ring;
    thread.events.reserve(contents.events.size());
    int64_t timeNs = 0;
    for (const PackedEvent& packed : contents.events) {
        Event& event = thread.events.emplace_back(packed.Unpack(startTicks, nanosecondsPerTick));
        event.timeNs = timeNs = std::max(timeNs, event.timeNs);
    }
    snapshot.droppedEvents += contents.dropped;
    snapshot.threads.push_back(std::move(thread));
}

}  // namespace chika::profiler::detail
