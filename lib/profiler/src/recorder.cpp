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
constinit std::atomic<uint32_t> g_frameEnds{0};

namespace {

constexpr uint64_t kNoCapture = UINT64_MAX;
// A thread that has been refused a block asks again after dropping this many events.
constexpr uint64_t kDropsBetweenTries = 4096;

// It has no destructor, so reaching it takes no guard, and it outlives the thread's other thread_locals.
struct ThisThread {
    uint64_t readyFor = kNoCapture;  // the same as `captureNumber`, unless the next event needs preparing
    EventBlock* block = nullptr;
    ThreadClock clock;
    uint64_t captureNumber = kNoCapture;
    DeferredEvents* deferred = nullptr;  // the innermost
    TaskScopes* task = nullptr;
    uint64_t virtualJobs = 0;
    ThreadLog* log = nullptr;  // null before the first use and after the exit
    uint32_t id = 0;

    void UpdateReadiness() { readyFor = deferred == nullptr && block != nullptr ? captureNumber : kNoCapture; }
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
        t_thread.id = t_thread.log->id;
        thread_local const RetireOnExit retire;
    }
    return t_thread.log;
}

bool JoinCapture(uint64_t number, uint64_t& ticks) noexcept {
    ThreadLog* log = ThisThreadsLog();
    const auto limits = log != nullptr ? Immortal<ThreadRegistry>().Join(*log, number) : std::nullopt;
    if (!limits) return false;
    t_thread.block = nullptr;
    t_thread.captureNumber = number;
    t_thread.UpdateReadiness();
    // Joining takes time, and may be the thread's birth.
    ticks = t_thread.clock.Start(limits->measuresCpu);
    return true;
}

void AppendOrDrop(const PackedEvent& event) noexcept {
    ThisThread& thread = t_thread;
    if (thread.block != nullptr && thread.block->TryAppend(event)) return;
    const uint64_t dropped = thread.log->dropped.load(std::memory_order_relaxed);
    thread.block = dropped % kDropsBetweenTries == 0 ? Immortal<ThreadRegistry>().AddBlock(*thread.log) : nullptr;
    if (thread.block == nullptr || !thread.block->TryAppend(event))
        thread.log->dropped.store(dropped + 1, std::memory_order_relaxed);
    thread.UpdateReadiness();
}

// Out of line, so that Record saves no registers.
#ifdef __GNUC__
[[gnu::noinline]]
#elif defined(_MSC_VER)
__declspec(noinline)
#endif
void PrepareAndAppend(uint64_t ticks, uint64_t job, uint32_t name, uint64_t value, EventKind kind) noexcept {
    ThisThread& thread = t_thread;
    const uint64_t number = g_recording.captureNumber.load(std::memory_order_acquire);
    if (number == 0 || (thread.captureNumber != number && !JoinCapture(number, ticks))) return;
    if (thread.deferred != nullptr && IsTimed(kind)) {
        thread.deferred->Flush(ticks);
        // If the capture has stopped meanwhile, the deferred events may be missing. Without them, this event would seem
        // to belong to other code.
        if (g_recording.captureNumber.load(std::memory_order_relaxed) != number) return;
    }
    if (thread.clock.IsCheckDue(ticks, kind)) {
        if (const std::optional<PackedEvent> timeOffCpu = thread.clock.Check(ticks, kind)) AppendOrDrop(*timeOffCpu);
    }
    AppendOrDrop(PackedEvent::Pack(kind, thread.clock.Awake(ticks), job, name, value));
}

inline void Append(uint64_t ticks, uint64_t job, uint32_t name, uint64_t value, EventKind kind) noexcept {
    ThisThread& thread = t_thread;
    if (thread.readyFor != g_recording.captureNumber.load(std::memory_order_relaxed) ||
        thread.clock.IsCheckDue(ticks, kind) ||
        !thread.block->TryAppend(PackedEvent::Pack(kind, thread.clock.Awake(ticks), job, name, value))) [[unlikely]] {
        PrepareAndAppend(ticks, job, name, value, kind);
    }
}

DeferredEvents* ExchangeDeferred(DeferredEvents* innermost) noexcept {
    DeferredEvents* before = std::exchange(t_thread.deferred, innermost);
    t_thread.UpdateReadiness();
    return before;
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
template void RecordAt<EventKind::Dependency>(uint64_t, uint64_t, uint32_t, uint64_t) noexcept;
template void RecordAt<EventKind::Parent>(uint64_t, uint64_t, uint32_t, uint64_t) noexcept;
template void RecordAt<EventKind::Enqueue>(uint64_t, uint64_t, uint32_t, uint64_t) noexcept;
template void RecordAt<EventKind::Steal>(uint64_t, uint64_t, uint32_t, uint64_t) noexcept;
template void RecordAt<EventKind::Start>(uint64_t, uint64_t, uint32_t, uint64_t) noexcept;
template void RecordAt<EventKind::Complete>(uint64_t, uint64_t, uint32_t, uint64_t) noexcept;
template void RecordAt<EventKind::WaitBegin>(uint64_t, uint64_t, uint32_t, uint64_t) noexcept;
template void RecordAt<EventKind::WaitEnd>(uint64_t, uint64_t, uint32_t, uint64_t) noexcept;
template void RecordAt<EventKind::ScopeBegin>(uint64_t, uint64_t, uint32_t, uint64_t) noexcept;

uint32_t DeferredEvents::Begin() noexcept {
    m_outer = std::exchange(t_thread.deferred, this);
    t_thread.readyFor = kNoCapture;
    m_hasFlushedOuter = m_outer == nullptr;
    return m_depth = m_outer == nullptr ? 0 : m_outer->m_depth + 1;
}

void DeferredEvents::End() noexcept {
    ExchangeDeferred(m_outer);
}

void DeferredEvents::Flush(uint64_t ticks) noexcept {
    DeferredEvents* innermost = ExchangeDeferred(nullptr);
    // Those around this one cannot change while it is in force, so they are asked only once.
    if (!std::exchange(m_hasFlushedOuter, true)) m_outer->Flush(ticks);
    RecordDeferred(ticks);
    ExchangeDeferred(innermost);
}

StackSwitchScope::StackSwitchScope() noexcept
    : m_deferred(ExchangeDeferred(nullptr)), m_task(std::exchange(t_thread.task, nullptr)) {}

StackSwitchScope::~StackSwitchScope() {
    ExchangeDeferred(m_deferred);
    t_thread.task = m_task;
}

// The count fills the high half first, as a real job's generation does, which keeps a file's differences small.
uint64_t NewVirtualJob() noexcept {
    if (t_thread.id == 0) ThisThreadsLog();
    const uint64_t count = ++t_thread.virtualJobs;
    return kVirtualJobBits | count << 32 | (count >> 31 & 0x7ff) << 20 | (t_thread.id & 0xfffff);
}

uint32_t ThreadId() {
    ThisThreadsLog();
    return t_thread.id;
}

void SetThreadRole(ThreadRole role) {
    if (ThreadLog* log = ThisThreadsLog()) Immortal<ThreadRegistry>().SetRole(*log, role);
}

Scope::Scope(std::string_view name, SourceLocation where) noexcept {
    if (!IsCapturing()) return;
    m_name = FindEntry(name.data(), name.size(), where).id;
    m_isOpen = true;
    Record(EventKind::ScopeBegin, 0, m_name);
    if (TaskScopes* task = t_thread.task) {
        m_next = &task->m_ring;
        m_previous = std::exchange(task->m_ring.m_previous, this);
        m_previous->m_next = this;
    }
}

Scope::~Scope() {
    // The end has the name too, for when a ring has lost the beginning.
    if (m_isOpen) Record(EventKind::ScopeEnd, 0, m_name);
}

TaskScopes* TaskScopes::Resume() noexcept {
    for (ScopeLink* link = m_ring.m_next; link != &m_ring; link = link->m_next) {
        auto& scope = static_cast<Scope&>(*link);
        scope.m_isOpen = IsCapturing();
        if (scope.m_isOpen) Record(EventKind::ScopeBegin, 0, scope.m_name);
    }
    return std::exchange(t_thread.task, this);
}

void TaskScopes::Suspend(TaskScopes* outer) noexcept {
    TaskScopes* task = std::exchange(t_thread.task, outer);
    if (task == nullptr) return;
    for (ScopeLink* link = task->m_ring.m_previous; link != &task->m_ring; link = link->m_previous) {
        auto& scope = static_cast<Scope&>(*link);
        if (std::exchange(scope.m_isOpen, false)) Record(EventKind::ScopeEnd, 0, scope.m_name);
    }
}

}  // namespace detail

bool IsCapturing() noexcept {
    return detail::kCanRecord && detail::g_recording.on.load(std::memory_order_relaxed);
}

void FrameMark() noexcept {
    if (IsCapturing()) detail::Record(detail::EventKind::Frame);
}

void FrameMark(uint64_t number) noexcept {
    if (IsCapturing()) detail::Record(detail::EventKind::Frame, 0, 0, number + 1);
}

void FrameEndMark() noexcept {
    if (!IsCapturing()) return;
    detail::Record(detail::EventKind::FrameEnd);
    detail::g_frameEnds.fetch_add(1, std::memory_order_relaxed);
}

void SetThreadName(std::string_view name) {
    if (detail::ThreadLog* log = detail::ThisThreadsLog())
        detail::Immortal<detail::ThreadRegistry>().Rename(*log, name);
}

}  // namespace chika::profiler
