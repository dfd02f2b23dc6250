// The side of the threads that record.
#include <chika/profiler/detail/failure.hpp>
#include <chika/profiler/detail/names.hpp>
#include <chika/profiler/detail/recorder.hpp>
#include <chika/profiler/scope.hpp>

#include "immortal.hpp"
#include "platform/clock.hpp"
#include "recording_state.hpp"
#include "thread_clock.hpp"
#include "thread_registry.hpp"

namespace chika::profiler {
namespace detail {

constinit RecordingState g_recording;

namespace {

constexpr uint64_t kNoCapture = UINT64_MAX;

// Has no destructor, so reaching it takes no guard and it outlives the thread's other thread_locals.
struct ThisThread {
    uint64_t readyFor = kNoCapture;  // the same as `captureNumber`, unless the next event needs preparing
    EventBuffer* buffer = nullptr;
    ThreadClock clock;
    uint64_t captureNumber = kNoCapture;
    uint64_t destroyedJob = 0;  // whose scope has yet to be recorded
    ThreadLog* log = nullptr;   // null before the first use and after the exit
    uint32_t id = 0;
};
constinit thread_local ThisThread t_thread;

struct RetireOnExit {
    ~RetireOnExit() {
        t_thread.readyFor = t_thread.captureNumber = kNoCapture;
        t_thread.log = nullptr;
        Immortal<ThreadRegistry>().Retire(IsCapturing());
    }
};

ThreadLog* ThisThreadsLog() {
    if (kCanRecord && t_thread.id == 0) {
        if (!FitsInMemory([] { t_thread.log = Immortal<ThreadRegistry>().Register(); })) return nullptr;
        t_thread.id = t_thread.log->Id();
        thread_local const RetireOnExit retire;
    }
    return t_thread.log;
}

bool JoinCapture(uint64_t number, uint64_t& ticks) noexcept {
    ThreadLog* log = ThisThreadsLog();
    const ThreadLog::Joined joined = log != nullptr ? log->Join(number) : ThreadLog::Joined{};
    t_thread.buffer = joined.buffer;
    t_thread.readyFor = t_thread.captureNumber = joined.buffer != nullptr ? number : kNoCapture;
    // Joining takes time, and may be the thread's birth.
    if (joined.buffer != nullptr) ticks = t_thread.clock.Start(joined.measuresCpu);
    return joined.buffer != nullptr;
}

uint32_t DestructionName() noexcept {
    constexpr std::string_view kName = "Jobs.Destroy";
    return FindEntry(kName.data(), kName.size()).id;
}

uint64_t TakeDestroyedJob() noexcept {
    t_thread.readyFor = t_thread.captureNumber;
    return std::exchange(t_thread.destroyedJob, 0);
}

// Out of line, so that Record saves no registers.
#ifdef __GNUC__
[[gnu::noinline]]
#endif
void PrepareAndAppend(uint64_t ticks, uint64_t job, uint32_t name, uint64_t value, EventKind kind) noexcept {
    const uint64_t number = g_recording.captureNumber.load(std::memory_order_acquire);
    if (number == 0) return;
    if (t_thread.captureNumber == number) {
        ticks = t_thread.clock.Check(ticks, kind, *t_thread.buffer);
    } else if (!JoinCapture(number, ticks)) {
        return;
    }
    ticks = t_thread.clock.Awake(ticks);
    if (const uint64_t destroyed = TakeDestroyedJob())
        t_thread.buffer->Append(PackedEvent::Pack(EventKind::ScopeBegin, ticks, destroyed, DestructionName(), 0));
    t_thread.buffer->Append(PackedEvent::Pack(kind, ticks, job, name, value));
}

inline void Append(uint64_t ticks, uint64_t job, uint32_t name, uint64_t value, EventKind kind) noexcept {
    ThisThread& thread = t_thread;
    if (thread.readyFor == g_recording.captureNumber.load(std::memory_order_relaxed) &&
        !thread.clock.IsCheckDue(ticks, kind)) [[likely]] {
        thread.buffer->Append(PackedEvent::Pack(kind, thread.clock.Awake(ticks), job, name, value));
    } else {
        PrepareAndAppend(ticks, job, name, value, kind);
    }
}

}  // namespace

const std::atomic<bool>& CaptureFlag() noexcept {
    return g_recording.on;
}

void Record(EventKind kind, uint64_t job, uint32_t name, uint64_t value) noexcept {
    if (kCanRecord) Append(IsTimed(kind) ? ReadTicks() : t_thread.clock.LastChecked(), job, name, value, kind);
}

template <EventKind kKind>
void RecordAt(uint64_t ticks, uint64_t job, uint32_t name, uint64_t value) noexcept {
    if (kCanRecord) Append(ticks, job, name, value, kKind);
}

template void RecordAt<EventKind::Submit>(uint64_t, uint64_t, uint32_t, uint64_t) noexcept;
template void RecordAt<EventKind::SubmitReady>(uint64_t, uint64_t, uint32_t, uint64_t) noexcept;
template void RecordAt<EventKind::Enqueue>(uint64_t, uint64_t, uint32_t, uint64_t) noexcept;
template void RecordAt<EventKind::Steal>(uint64_t, uint64_t, uint32_t, uint64_t) noexcept;
template void RecordAt<EventKind::Start>(uint64_t, uint64_t, uint32_t, uint64_t) noexcept;
template void RecordAt<EventKind::Complete>(uint64_t, uint64_t, uint32_t, uint64_t) noexcept;
template void RecordAt<EventKind::WaitBegin>(uint64_t, uint64_t, uint32_t, uint64_t) noexcept;
template void RecordAt<EventKind::WaitEnd>(uint64_t, uint64_t, uint32_t, uint64_t) noexcept;

void BeginDestruction(uint64_t job) noexcept {
    if (const uint64_t outer = TakeDestroyedJob()) Record(EventKind::ScopeBegin, outer, DestructionName());
    t_thread.destroyedJob = job;
    t_thread.readyFor = kNoCapture;
}

void EndDestruction(uint64_t job) noexcept {
    if (TakeDestroyedJob() != job) Record(EventKind::ScopeEnd, job, DestructionName());
}

uint32_t ThreadId() {
    ThisThreadsLog();
    return t_thread.id;
}

void SetThreadRole(ThreadRole role) {
    if (ThreadLog* log = ThisThreadsLog()) log->SetRole(role, IsCapturing());
}

Scope::Scope(std::string_view name) noexcept {
    if (!IsCapturing()) return;
    m_name = FindEntry(name.data(), name.size()).id;
    m_recorded = true;
    Record(EventKind::ScopeBegin, 0, m_name);
}

Scope::~Scope() {
    // The end has the name too, for when a ring has lost the beginning.
    if (m_recorded) Record(EventKind::ScopeEnd, 0, m_name);
}

}  // namespace detail

bool IsCapturing() noexcept {
    return detail::kCanRecord && detail::g_recording.on.load(std::memory_order_relaxed);
}

void FrameMark() noexcept {
    if (IsCapturing()) detail::Record(detail::EventKind::Frame);
}

void FrameEndMark() noexcept {
    if (IsCapturing()) detail::Record(detail::EventKind::FrameEnd);
}

void SetThreadName(std::string_view name) {
    if (detail::ThreadLog* log = detail::ThisThreadsLog()) log->Rename(name, IsCapturing());
}

}  // namespace chika::profiler
