// Starts, stops and reads captures. The code that runs on the recording threads is in recorder.cpp.
#include <chika/profiler/capture.hpp>
#include <chika/profiler/detail/capture_cursor.hpp>
#include <chika/profiler/detail/failure.hpp>
#include <chika/profiler/detail/recorder.hpp>

#include "capture_file.hpp"
#include "immortal.hpp"
#include "platform/clock.hpp"
#include "platform/process.hpp"
#include "recording_state.hpp"
#include "statistics_sources.hpp"
#include "string_table.hpp"
#include "thread_registry.hpp"
#include "writer/output_file.hpp"

#include <algorithm>
#include <array>
#include <mutex>
#include <stdexcept>

namespace chika::profiler {
namespace detail {
namespace {

constexpr uint64_t kMaximumEventsPerThread = uint64_t{1} << 30;
constexpr uint64_t kEventsInRing = uint64_t{1} << 18;
constexpr uint64_t kMemoryLimit = uint64_t{1} << 30;
constexpr uint64_t kMemoryLimitWithFile = uint64_t{128} << 20;
constexpr uint64_t kLeastMemoryLimit = 4096;
constexpr uint64_t kThreadsWithOwnLimit = 64;

std::string WhyUnusable(const CaptureOptions& options) {
    if (options.eventsPerThread &&
        (*options.eventsPerThread == 0 || *options.eventsPerThread > kMaximumEventsPerThread))
        return "CaptureOptions::eventsPerThread must be from 1 to " + std::to_string(kMaximumEventsPerThread);
    if (options.memoryLimit && *options.memoryLimit < kLeastMemoryLimit)
        return "CaptureOptions::memoryLimit is in bytes, and must be at least " + std::to_string(kLeastMemoryLimit);
    if (!options.file.empty() && FormOf(options.file) != FileForm{TraceFormat::Compact, false})
        return "CaptureOptions::file must end in .chika; `chikajobs-bench convert` makes other formats from it";
    return {};
}

CaptureLimits LimitsOf(const CaptureOptions& options) {
    const uint64_t forThreads = options.eventsPerThread.value_or(0) * sizeof(PackedEvent) * kThreadsWithOwnLimit;
    const uint64_t usual = std::max(options.file.empty() ? kMemoryLimit : kMemoryLimitWithFile, forThreads);
    return {.eventsPerThread = options.eventsPerThread ? *options.eventsPerThread
                               : options.ring          ? kEventsInRing
                                                       : UINT64_MAX,
            .ring = options.ring,
            .bytes = options.memoryLimit ? *options.memoryLimit : usual,
            .measuresCpu = options.cpuTime};
}

class CaptureControl {
public:
    ProfilerResult Start(const CaptureOptions& options) {
        const std::lock_guard lock(m_startMutex);
        static_cast<void>(StopLocked());  // the thread that writes the file has already reported any failure
        return StartLocked(options);
    }

    uint64_t StartRingUnlessCapturing() {
        const std::lock_guard lock(m_startMutex);
        return !IsCapturing() && StartLocked({.ring = true}) ? m_number : 0;
    }

    // Stops only the capture of that number, if one is given.
    ProfilerResult Stop(std::optional<uint64_t> number = {}) {
        const std::lock_guard lock(m_startMutex);
        return number.value_or(m_number) == m_number ? StopLocked() : ProfilerResult{};
    }

    void CompleteFile() {
        const std::lock_guard lock(m_startMutex);
        if (m_file) static_cast<void>(StopLocked());
    }

    CaptureSnapshot ReadAll() {
        const std::lock_guard lock(m_mutex);
        if (m_number == 0) return {};
        CaptureCursor cursor = CursorFrom(m_startTicks);
        return Read(cursor);
    }

    std::optional<CaptureCursor> Follow() {
        const std::lock_guard lock(m_mutex);
        if (!IsCapturing()) return std::nullopt;
        CaptureCursor cursor = CursorFrom(0);
        cursor.statisticsAtStart = m_statistics.Totals();
        m_threads.SkipRecorded(cursor);
        // The clock is read last, so that no skipped event lies after the cursor's time 0.
        cursor.startTicks = AwakeTicks();
        return cursor;
    }

    std::optional<CaptureSnapshot> ReadOn(CaptureCursor& cursor) {
        const std::lock_guard lock(m_mutex);
        if (cursor.ended || cursor.captureNumber != m_number) return std::nullopt;
        cursor.ended = !IsCapturing();
        return Read(cursor);
    }

    std::mutex& StartMutex() { return m_startMutex; }
    std::mutex& Mutex() { return m_mutex; }
    // Called in the child after a fork, where the file and its writer thread still belong to the parent.
    void AbandonFile() { m_abandoned = m_file.release(); }

private:
    static void SetRecording(uint64_t number) {
        g_recording.captureNumber.store(number, std::memory_order_release);
        g_recording.on.store(number != 0, std::memory_order_release);
    }

    ProfilerResult StartLocked(const CaptureOptions& options) {
        std::unique_ptr<CaptureFile> file =
            options.file.empty() ? nullptr : std::make_unique<CaptureFile>(options.file);
        if (file && !file->Error().empty()) return {file->Error()};
        const std::lock_guard lock(m_mutex);
        m_number = m_threads.BeginCapture(LimitsOf(options));
        m_statistics.Start();
        m_stopTicks = m_startTicks = AwakeTicks();
        if (file) file->Follow(CursorFrom(m_startTicks));
        m_file = std::move(file);
        SetRecording(m_number);
        return {};
    }

    ProfilerResult StopLocked() {
        if (const std::lock_guard lock(m_mutex); IsCapturing()) {
            SetRecording(0);
            m_stopTicks = AwakeTicks();
            m_statistics.Stop();
        }
        const std::unique_ptr<CaptureFile> file = std::move(m_file);
        if (!file) return {};
        file->Complete();
        return {file->Error()};
    }

    CaptureCursor CursorFrom(uint64_t startTicks) const { return {m_number, startTicks, NanosecondsPerTick()}; }

    CaptureSnapshot Read(CaptureCursor& cursor) {
        const auto recorded =
            std::make_shared<const RecordedThreads>(m_threads.ReadOn(cursor, IsCapturing() ? 0 : m_stopTicks));
        EventStretch about;
        about.droppedEvents = cursor.droppedEvents;
        about.statistics = m_statistics.Totals();
        for (auto& [name, value] : about.statistics) {
            for (const auto& [earlierName, earlier] : cursor.statisticsAtStart) {
                if (earlierName == name) value -= std::min(earlier, value);
            }
        }
        return {recorded->EndNs(), about.droppedEvents, about.statistics,
                [recorded, about](const StretchVisitor& visit) { recorded->ForEachStretch(about, visit); }};
    }

    ThreadRegistry& m_threads = Immortal<ThreadRegistry>();
    StatisticsSources& m_statistics = Immortal<StatisticsSources>();
    // Held while a capture starts or stops. The thread that writes the file never takes it, so that thread can be
    // joined while it is held.
    std::mutex m_startMutex;
    std::unique_ptr<CaptureFile> m_file;
    CaptureFile* m_abandoned = nullptr;
    std::mutex m_mutex;     // guards the fields below; changing them takes both mutexes
    uint64_t m_number = 0;  // of the latest capture, running or not; 0 if there is none
    uint64_t m_startTicks = 0;
    uint64_t m_stopTicks = 0;
};

// Every mutex is locked across a fork, so that the child never inherits one that is held by a thread it does not have.
// They are listed in lock order.
std::array<std::mutex*, 8> AllMutexes() {
    return {&Immortal<CaptureControl>().StartMutex(), &Immortal<CaptureControl>().Mutex(),
            &Immortal<StatisticsSources>().Mutex(),   &Immortal<ThreadRegistry>().Mutex(),
            &Immortal<SpareBlocks>().Mutex(),         &Immortal<NameTable>().Mutex(),
            &Immortal<TextTable>().Mutex(),           &ClockMutex()};
}

void LockAll() {
    for (std::mutex* mutex : AllMutexes()) mutex->lock();
}

void UnlockAll() {
    for (std::mutex* mutex : AllMutexes()) mutex->unlock();
}

void UnlockAllInChild() {
    Immortal<CaptureControl>().AbandonFile();
    UnlockAll();
    const std::lock_guard lock(Immortal<ThreadRegistry>().Mutex());
    Immortal<ThreadRegistry>().LeaveOtherThreadsInParent();
}

// The handlers are registered when the program loads. Handlers that are registered later, such as a scheduler's, run
// first before a fork, so they take their locks before these.
[[maybe_unused]] const bool g_forkIsHandled = (CallAroundFork(LockAll, UnlockAll, UnlockAllInChild), true);

// A program that ends without StopCapture still gets all of its file.
struct CompleteFileAtExit {
    ~CompleteFileAtExit() { Immortal<CaptureControl>().CompleteFile(); }
};

}  // namespace

std::optional<CaptureCursor> FollowCapture() {
    return Immortal<CaptureControl>().Follow();
}

std::optional<CaptureSnapshot> ReadOn(CaptureCursor& cursor) {
    return Immortal<CaptureControl>().ReadOn(cursor);
}

uint64_t StartRingUnlessCapturing() {
    return Immortal<CaptureControl>().StartRingUnlessCapturing();
}

void StopCaptureNumber(uint64_t number) {
    static_cast<void>(Immortal<CaptureControl>().Stop(number));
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
        if (std::string why = detail::WhyUnusable(options); !why.empty() || !detail::kCanRecord)
            return {std::move(why)};
        ProfilerResult result = detail::Immortal<detail::CaptureControl>().Start(options);
        if (!options.file.empty()) [[maybe_unused]]
            static const detail::CompleteFileAtExit atExit;
        return result;
    });
}

void StartCapture(const CaptureOptions& options) {
    const ProfilerResult result = TryStartCapture(options);
    if (result) return;
    if (result.error == detail::kOutOfMemory) detail::ThrowOrAbort(std::bad_alloc());
    if (!detail::WhyUnusable(options).empty()) detail::ThrowOrAbort(std::invalid_argument(result.error));
    detail::ThrowOrAbort(std::runtime_error(result.error));
}

ProfilerResult TryStopCapture() noexcept {
    return detail::ResultOf([] { return detail::Immortal<detail::CaptureControl>().Stop(); });
}

void StopCapture() {
    if (const ProfilerResult result = TryStopCapture(); !result) detail::ThrowOrAbort(std::runtime_error(result.error));
}

CaptureSnapshot Snapshot() {
    return detail::Immortal<detail::CaptureControl>().ReadAll();
}

ProfilerResult TrySnapshot(CaptureSnapshot& snapshot) noexcept {
    return detail::ResultOf([&] {
        snapshot = Snapshot();
        return ProfilerResult{};
    });
}

}  // namespace chika::profiler
