// The side of the thread that starts, stops and copies a capture.
#include <chika/profiler/capture.hpp>
#include <chika/profiler/detail/capture_cursor.hpp>
#include <chika/profiler/detail/failure.hpp>
#include <chika/profiler/detail/recorder.hpp>
#include <chika/profiler/detail/timeline.hpp>

#include "immortal.hpp"
#include "platform/clock.hpp"
#include "platform/process.hpp"
#include "recording_state.hpp"
#include "statistics_sources.hpp"
#include "string_table.hpp"
#include "thread_registry.hpp"

#include <algorithm>
#include <array>
#include <mutex>
#include <stdexcept>

namespace chika::profiler {
namespace detail {
namespace {

constexpr size_t kMaximumEventsPerThread = size_t{1} << 30;

class CaptureControl {
public:
    // False if the buffers do not fit in memory.
    bool Start(const CaptureOptions& options) {
        const std::lock_guard lock(m_mutex);
        SetRecording(0);
        m_number = 0;
        const uint64_t number = m_threads.Prepare(options);
        if (number == 0) return false;
        m_statistics.Start();
        m_startTicks = AwakeTicks();
        SetRecording(m_number = number);
        return true;
    }

    void Stop() {
        const std::lock_guard lock(m_mutex);
        if (!IsCapturing()) return;
        SetRecording(0);
        m_stopTicks = AwakeTicks();
        m_statistics.Stop();
    }

    CaptureSnapshot Copy() {
        const std::lock_guard lock(m_mutex);
        if (m_number == 0) return {};
        CaptureCursor cursor = CursorFrom(m_startTicks);
        CaptureSnapshot snapshot = Read(cursor);
        CutAtDuration(snapshot);
        return snapshot;
    }

    std::optional<CaptureCursor> Follow() {
        const std::lock_guard lock(m_mutex);
        if (!IsCapturing()) return std::nullopt;
        CaptureCursor cursor = CursorFrom(0);
        cursor.statisticsAtStart = m_statistics.Totals();
        m_threads.SkipRecorded(cursor);
        // Last, so that no event after time 0 was skipped.
        cursor.startTicks = AwakeTicks();
        return cursor;
    }

    std::optional<CaptureSnapshot> ReadPiece(CaptureCursor& cursor) {
        const std::lock_guard lock(m_mutex);
        if (cursor.ended || cursor.captureNumber != m_number) return std::nullopt;
        cursor.ended = !IsCapturing();
        return Read(cursor);
    }

    std::mutex& Mutex() { return m_mutex; }

private:
    static void SetRecording(uint64_t number) {
        g_recording.captureNumber.store(number, std::memory_order_release);
        g_recording.on.store(number != 0, std::memory_order_release);
    }

    CaptureCursor CursorFrom(uint64_t startTicks) const { return {m_number, startTicks, NanosecondsPerTick(), {}, {}}; }

    CaptureSnapshot Read(CaptureCursor& cursor) {
        CaptureSnapshot snapshot;
        const auto ticks = static_cast<int64_t>((IsCapturing() ? AwakeTicks() : m_stopTicks) - cursor.startTicks);
        snapshot.durationNs =
            static_cast<int64_t>(std::max(static_cast<double>(ticks), 0.0) * cursor.nanosecondsPerTick) + 1;
        snapshot.statistics = m_statistics.Totals();
        for (auto& [name, value] : snapshot.statistics) {
            for (const auto& [earlierName, earlier] : cursor.statisticsAtStart) {
                if (earlierName == name) value -= std::min(earlier, value);
            }
        }
        m_threads.AddTo(snapshot, cursor);
        return snapshot;
    }

    ThreadRegistry& m_threads = Immortal<ThreadRegistry>();
    StatisticsSources& m_statistics = Immortal<StatisticsSources>();
    std::mutex m_mutex;
    uint64_t m_number = 0;  // of the latest capture, running or not; 0 if there is none
    uint64_t m_startTicks = 0;
    uint64_t m_stopTicks = 0;
};

// A fork holds every lock, so that its child finds none held by a thread that it lacks. In the order that they nest.
std::array<std::mutex*, 6> AllMutexes() {
    return {&Immortal<CaptureControl>().Mutex(), &Immortal<StatisticsSources>().Mutex(),
            &Immortal<ThreadRegistry>().Mutex(), &Immortal<NameTable>().Mutex(),
            &Immortal<TextTable>().Mutex(),      &ClockMutex()};
}

void LockAll() {
    for (std::mutex* mutex : AllMutexes()) mutex->lock();
}

void UnlockAll() {
    for (std::mutex* mutex : AllMutexes()) mutex->unlock();
}

void UnlockAllInChild() {
    UnlockAll();
    const std::lock_guard lock(Immortal<ThreadRegistry>().Mutex());
    Immortal<ThreadRegistry>().LeaveOtherThreadsInParent();
}

// As the program loads: handlers that are added later, such as a scheduler's, then take their locks before these.
[[maybe_unused]] const bool g_forkIsHandled = (CallAroundFork(LockAll, UnlockAll, UnlockAllInChild), true);

bool HasUsableSize(const CaptureOptions& options) {
    return options.eventsPerThread != 0 && options.eventsPerThread <= kMaximumEventsPerThread;
}

}  // namespace

// Threads are copied one after another while they record, but a snapshot shows one moment.
void CutAtDuration(CaptureSnapshot& snapshot) {
    for (ThreadEvents& thread : snapshot.threads) {
        while (!thread.events.empty() && thread.events.back().timeNs > snapshot.durationNs) {
            if (thread.events.back().kind == EventKind::Lost) thread.lostEnd = true;
            thread.events.pop_back();
        }
    }
    std::erase_if(snapshot.threads, [&](const ThreadEvents& thread) { return thread.bornNs > snapshot.durationNs; });
}

std::optional<CaptureCursor> FollowCapture() {
    return Immortal<CaptureControl>().Follow();
}

std::optional<CaptureSnapshot> ReadNextPiece(CaptureCursor& cursor) {
    return Immortal<CaptureControl>().ReadPiece(cursor);
}

void AddStatisticsSource(const void* key, std::function<Statistics()> read) {
    if (kCanRecord) Immortal<StatisticsSources>().Add(key, std::move(read));
}

void RemoveStatisticsSource(const void* key) {
    if (kCanRecord) Immortal<StatisticsSources>().Remove(key);
}

}  // namespace detail

ProfilerResult TryStartCapture(const CaptureOptions& options) noexcept {
    return detail::ResultOf([&]() -> ProfilerResult {
        if (!detail::HasUsableSize(options)) {
            return {"CaptureOptions::eventsPerThread must be from 1 to " +
                    std::to_string(detail::kMaximumEventsPerThread)};
        }
        if (detail::kCanRecord && !detail::Immortal<detail::CaptureControl>().Start(options))
            return {detail::kOutOfMemory};
        return {};
    });
}

void StartCapture(const CaptureOptions& options) {
    const ProfilerResult result = TryStartCapture(options);
    if (!detail::HasUsableSize(options)) detail::ThrowOrAbort(std::invalid_argument(result.error));
    if (!result) detail::ThrowOrAbort(std::bad_alloc());
}

void StopCapture() {
    detail::Immortal<detail::CaptureControl>().Stop();
}

CaptureSnapshot Snapshot() {
    return detail::Immortal<detail::CaptureControl>().Copy();
}

ProfilerResult TrySnapshot(CaptureSnapshot& snapshot) noexcept {
    return detail::ResultOf([&] {
        snapshot = Snapshot();
        return ProfilerResult{};
    });
}

}  // namespace chika::profiler
