#include "thread_registry.hpp"

#include <chika/profiler/detail/failure.hpp>

#include "platform/clock.hpp"

#include <algorithm>

namespace chika::profiler::detail {

ThreadLog* ThreadRegistry::Register() {
    auto log = std::make_unique<ThreadLog>();
    log->bornTicks = AwakeTicks();
    const std::lock_guard lock(m_mutex);
    log->id = ++m_lastId;
    return m_living.emplace_back(std::move(log)).get();
}

void ThreadRegistry::Rename(ThreadLog& log, std::string_view name) {
    const std::lock_guard lock(m_mutex);
    FitsInMemory([&] { log.name = name; });
}

void ThreadRegistry::SetRole(ThreadLog& log, ThreadRole role) {
    const std::lock_guard lock(m_mutex);
    log.role = role;
}

std::optional<CaptureLimits> ThreadRegistry::Join(ThreadLog& log, uint64_t captureNumber) {
    const std::lock_guard lock(m_mutex);
    if (captureNumber != m_captureNumber) return std::nullopt;
    log.captureNumber = captureNumber;
    log.current = nullptr;
    log.dropped.store(0, std::memory_order_relaxed);
    return m_limits;
}

EventBlock* ThreadRegistry::AddBlock(ThreadLog& log) noexcept {
    const std::lock_guard lock(m_mutex);
    if (log.captureNumber != m_captureNumber) return nullptr;
    const uint64_t recorded = log.Recorded();
    const uint64_t most = m_limits.eventsPerThread;
    while (m_limits.ring && !log.blocks.empty() && recorded - log.blocks[0].block->End() >= most) DropOldestBlock(log);
    // Blocks are kept small in a ring, or under a small limit, so that the memory in use exceeds the limit only
    // slightly.
    const uint64_t room = std::min(m_limits.ring ? most / 4 + 1 : most - std::min(most, recorded),
                                   m_limits.bytes / sizeof(PackedEvent) / 16 + 1);
    const auto capacity = static_cast<size_t>(
        std::min(room, std::clamp<uint64_t>(recorded, kFewestEventsInBlock, EventBlock::kMostEvents)));
    std::shared_ptr<EventBlock> block = capacity != 0 ? EventBlock::Make(capacity, recorded) : nullptr;
    if (!block || !FitsInMemory([&] { log.blocks.push_back({block}); })) return nullptr;

    if (log.blocks.size() > 1) log.blocks[log.blocks.size() - 2].filledAt = ++m_blocksFilled;
    log.dropped.store(0, std::memory_order_relaxed);
    m_bytes += block->Bytes();
    log.current = std::move(block);
    KeepWithinLimit();
    return log.current.get();
}

void ThreadRegistry::DropOldestBlock(ThreadLog& log) {
    m_bytes -= log.blocks[0].block->Bytes();
    log.blocksEnd = log.blocks[0].block->End();
    log.blocks.erase(log.blocks.begin());
}

void ThreadRegistry::KeepWithinLimit() {
    const auto ageOf = [](const std::unique_ptr<ThreadLog>& log) {
        return log->blocks.empty() ? UINT64_MAX : log->blocks[0].filledAt;
    };
    while (m_bytes > m_limits.bytes) {
        const auto living = std::ranges::min_element(m_living, {}, ageOf);
        const uint64_t livingAge = living == m_living.end() ? UINT64_MAX : ageOf(*living);
        if (!m_exited.empty() && (m_exited[0]->blocks.empty() || ageOf(m_exited[0]) < livingAge)) {
            m_exited[0]->blocks.size() > 1 ? DropOldestBlock(*m_exited[0]) : ForgetOldestExited();
        } else if (livingAge != UINT64_MAX) {
            DropOldestBlock(**living);
        } else {
            return;  // all that is left is the block that each thread is filling
        }
    }
}

void ThreadRegistry::ForgetOldestExited() {
    ThreadLog& log = *m_exited.front();
    ++m_forgottenThreads;
    m_forgottenEvents += log.Recorded();
    m_forgottenUntilTicks = log.exitTicks;
    while (!log.blocks.empty()) DropOldestBlock(log);
    m_exited.pop_front();
}

void ThreadRegistry::Retire(bool isCapturing) noexcept {
    const std::lock_guard lock(m_mutex);
    const auto found = std::ranges::find(m_living, std::this_thread::get_id(), &ThreadLog::thread);
    if (found == m_living.end()) return;
    ThreadLog& log = **found;
    log.exitTicks = AwakeTicks();
    log.current = nullptr;
    if (!log.blocks.empty()) log.blocks.back().filledAt = ++m_blocksFilled;
    const bool isNeeded = log.captureNumber == m_captureNumber ? log.Recorded() != 0 : isCapturing && log.IsKnown();
    if (log.captureNumber != m_captureNumber) log.dropped = 0;
    if (isNeeded && !FitsInMemory([&] { m_exited.push_back(std::move(*found)); })) {
        while (!log.blocks.empty()) DropOldestBlock(log);
    }
    m_living.erase(found);
    if (m_exited.size() > kMostExited) ForgetOldestExited();
}

uint64_t ThreadRegistry::BeginCapture(const CaptureLimits& limits) {
    const std::lock_guard lock(m_mutex);
    m_limits = limits;
    m_bytes = m_forgottenThreads = m_forgottenEvents = 0;
    m_exited.clear();
    std::erase_if(m_living, [](const auto& log) { return log->exitTicks != 0; });
    for (const auto& log : m_living) {
        log->blocks.clear();
        log->blocksEnd = 0;
    }
    return ++m_captureNumber;
}

void ThreadRegistry::SkipRecorded(CaptureCursor& cursor) const {
    const std::lock_guard lock(m_mutex);
    for (const auto& log : m_living) {
        if (log->captureNumber == m_captureNumber) cursor.threads[log->id].events = log->Recorded();
    }
    cursor.forgottenEvents = m_forgottenEvents;
    cursor.exitedThreads = m_forgottenThreads + m_exited.size();
}

RecordedThreads ThreadRegistry::ReadOn(CaptureCursor& cursor, uint64_t stopTicks) const {
    const std::lock_guard lock(m_mutex);
    // The clock is read under the lock, so that every thread that has exited did so before this time.
    RecordedThreads recorded(cursor, stopTicks != 0 ? stopTicks : AwakeTicks());
    const auto add = [&](const ThreadLog& log) {
        const bool hasJoined = log.captureNumber == m_captureNumber;
        if (hasJoined || log.IsKnown()) {
            recorded.Add(log, hasJoined ? log.Recorded() : 0, m_limits.ring ? m_limits.eventsPerThread : UINT64_MAX,
                         cursor);
        }
    };
    for (const auto& log : m_living) add(*log);
    for (uint64_t exited = std::max(cursor.exitedThreads, m_forgottenThreads) - m_forgottenThreads;
         exited < m_exited.size(); ++exited) {
        const ThreadLog& log = *m_exited[static_cast<size_t>(exited)];
        add(log);
        cursor.threads.erase(log.id);
    }
    // Some exited threads were discarded before this reader reached them. The events of all threads that were discarded
    // since its last read count as dropped.
    if (m_forgottenThreads > cursor.exitedThreads) {
        recorded.AddForgotten(m_forgottenUntilTicks);
        cursor.droppedEvents += m_forgottenEvents - cursor.forgottenEvents;
    }
    cursor.forgottenEvents = m_forgottenEvents;
    cursor.exitedThreads = m_forgottenThreads + m_exited.size();
    return recorded;
}

void ThreadRegistry::LeaveOtherThreadsInParent() noexcept {
    for (const auto& log : m_living) {
        if (log->thread == std::this_thread::get_id()) continue;
        // The child's new threads may be given the same id.
        log->thread = {};
        if (log->exitTicks == 0) log->exitTicks = AwakeTicks();
    }
}

}  // namespace chika::profiler::detail
