// WaitOnAddress does all that is needed, except that its timeout lasts until the next tick of the system's timer. That
// may be 15.6 ms away, which is a whole frame. So a thread that sleeps with a time limit waits for a high-resolution
// timer instead, and also for an event through which it can be woken.
#include "platform/futex.hpp"

#include <windows.h>

#include <array>

namespace chika::jobs::platform {
namespace {

// CREATE_WAITABLE_TIMER_HIGH_RESOLUTION, which older headers lack. Windows 10 has it from version 1803.
constexpr DWORD kHighResolution = 2;

class OwnedHandle {
public:
    explicit OwnedHandle(HANDLE handle) : m_handle(handle) {}
    OwnedHandle(const OwnedHandle&) = delete;
    OwnedHandle& operator=(const OwnedHandle&) = delete;
    ~OwnedHandle() {
        if (m_handle != nullptr) CloseHandle(m_handle);
    }

    [[nodiscard]] HANDLE Get() const { return m_handle; }

private:
    HANDLE m_handle;
};

// The threads that wait for a timer. Addresses are spread over a few of these lists.
class alignas(64) TimedSleepers {
public:
    // Waits for either handle, unless the word has changed.
    void Sleep(void* word, uint32_t value, HANDLE event, HANDLE timer) {
        AcquireSRWLockExclusive(&m_lock);
        Sleeper self{word, event, m_first};
        // Whoever changes the word takes the lock afterwards, so either this sees the change or they see the sleeper.
        const bool sleeps = *static_cast<const volatile uint32_t*>(word) == value;
        if (sleeps) m_first = &self;
        ReleaseSRWLockExclusive(&m_lock);
        if (!sleeps) return;

        const std::array<HANDLE, 2> handles{event, timer};
        WaitForMultipleObjects(2, handles.data(), FALSE, INFINITE);

        AcquireSRWLockExclusive(&m_lock);
        Sleeper** link = &m_first;
        while (*link != &self) link = &(*link)->next;
        *link = self.next;
        ReleaseSRWLockExclusive(&m_lock);
    }

    void Wake(const void* word) {
        AcquireSRWLockExclusive(&m_lock);
        for (const Sleeper* each = m_first; each != nullptr; each = each->next) {
            if (each->word == word) SetEvent(each->event);
        }
        ReleaseSRWLockExclusive(&m_lock);
    }

private:
    struct Sleeper {
        const void* word;
        HANDLE event;
        Sleeper* next;
    };

    SRWLOCK m_lock{};
    Sleeper* m_first = nullptr;
};

constexpr int kTimedListBits = 6;
constinit std::array<TimedSleepers, 1 << kTimedListBits> g_timedSleepers;

TimedSleepers& TimedSleepersFor(const void* word) {
    return g_timedSleepers[reinterpret_cast<uintptr_t>(word) * 0x9E3779B97F4A7C15U >> (64 - kTimedListBits)];
}

// Returns false if Windows has no such timer to give.
bool SleepOnPreciseTimer(void* word, uint32_t value, uint32_t microseconds) {
    const OwnedHandle timer(
        CreateWaitableTimerExW(nullptr, nullptr, kHighResolution, TIMER_MODIFY_STATE | SYNCHRONIZE));
    const OwnedHandle event(CreateEventW(nullptr, FALSE, FALSE, nullptr));
    LARGE_INTEGER due{};
    due.QuadPart = -10 * LONGLONG{microseconds};  // in units of 100 ns, and negative for a time from now
    if (timer.Get() == nullptr || event.Get() == nullptr ||
        SetWaitableTimer(timer.Get(), &due, 0, nullptr, nullptr, FALSE) == FALSE)
        return false;
    TimedSleepersFor(word).Sleep(word, value, event.Get(), timer.Get());
    return true;
}

}  // namespace

void SleepWhileEqual(void* word, uint32_t value, uint32_t limitMicroseconds) {
    if (limitMicroseconds != 0 && SleepOnPreciseTimer(word, value, limitMicroseconds)) return;
    WaitOnAddress(word, &value, sizeof value, limitMicroseconds != 0 ? (limitMicroseconds - 1) / 1000 + 1 : INFINITE);
}

void WakeAddress(void* word) {
    WakeByAddressSingle(word);
    TimedSleepersFor(word).Wake(word);
}

}  // namespace chika::jobs::platform
