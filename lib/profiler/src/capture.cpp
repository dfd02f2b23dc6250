// The side of the thread that starts, stops and copies a capture.
#include <chika/profiler/capture.hpp>
#include <chika/profiler/detail/recorder.hpp>

#include "immortal.hpp"
#include "recording_state.hpp"
#include "statistics_sources.hpp"
#include "thread_registry.hpp"

#include <algorithm>
#include <mutex>
#include <stdexcept>

namespace chika::profiler {
namespace detail {
namespace {

constexpr size_t kMaximumEventsPerThread = size_t{1} << 30;

class CaptureControl {
public:
    void Start(const CaptureOptions& options) {
        const std::lock_guard lock(m_mutex);
        SetRecording(0);
        m_started = false;
        const uint64_t number = m_threads.Prepare(options);
        m_statistics.Start();
        m_startTicks = Ticks();
        m_started = true;
        SetRecording(number);
    }

    void Stop() {
        const std::lock_guard lock(m_mutex);
        if (!IsCapturing()) return;
        SetRecording(0);
        m_stopTicks = Ticks();
        m_statistics.Stop();
    }

    CaptureSnapshot Copy() {
        const std::lock_guard lock(m_mutex);
        CaptureSnapshot snapshot;
        if (!m_started) return snapshot;
        const double rate = NanosecondsPerTick();
        const uint64_t endTicks = IsCapturing() ? Ticks() : m_stopTicks;
        snapshot.durationNs = static_cast<int64_t>(static_cast<double>(endTicks - m_startTicks) * rate) + 1;
        snapshot.statistics = m_statistics.Totals();
        m_threads.AddTo(snapshot, m_startTicks, rate);
        CutAtDuration(snapshot);
        return snapshot;
    }

private:
    static void SetRecording(uint64_t number) {
        g_recording.captureNumber.store(number, std::memory_order_release);
        g_recording.on.store(number != 0, std::memory_order_release);
    }

    // Threads are copied one after another while they record, but the snapshot shows one moment.
    static void CutAtDuration(CaptureSnapshot& snapshot) {
        for (ThreadEvents& thread : snapshot.threads) {
            while (!thread.events.empty() && thread.events.back().timeNs > snapshot.durationNs) {
                thread.events.pop_back();
            }
        }
        std::erase_if(snapshot.threads,
                      [&](const ThreadEvents& thread) { return thread.bornNs > snapshot.durationNs; });
    }

    ThreadRegistry& m_threads = Immortal<ThreadRegistry>();
    StatisticsSources& m_statistics = Immortal<StatisticsSources>();
    std::mutex m_mutex;
    bool m_started = false;
    uint64_t m_startTicks = 0;
    uint64_t m_stopTicks = 0;
};

}  // namespace

void AddStatisticsSource(const void* key, std::function<Statistics()> read) {
    Immortal<StatisticsSources>().Add(key, std::move(read));
}

void RemoveStatisticsSource(const void* key) {
    Immortal<StatisticsSources>().Remove(key);
}

}  // namespace detail

void StartCapture(const CaptureOptions& options) {
    if (options.eventsPerThread == 0 || options.eventsPerThread > detail::kMaximumEventsPerThread) {
        throw std::invalid_argument("CaptureOptions::eventsPerThread must be from 1 to " +
                                    std::to_string(detail::kMaximumEventsPerThread));
    }
    detail::Immortal<detail::CaptureControl>().Start(options);
}

void StopCapture() {
    detail::Immortal<detail::CaptureControl>().Stop();
}

CaptureSnapshot Snapshot() {
    return detail::Immortal<detail::CaptureControl>().Copy();
}

}  // namespace chika::profiler
