#pragma once

#include <cstddef>
#include <cstdint>

namespace chika::jobs::platform {

// The inaccessible bytes below each stack. A function with a large frame could step over a guard of only one page.
constexpr size_t kGuardSize = size_t{64} << 10;

// Unlike std::thread it neither throws nor allocates. It must not move while it runs.
class Thread {
public:
    // The thread's stack is larger than usual by `extraStack` bytes.
    [[nodiscard]] bool Start(void (*run)(void*), void* argument, size_t extraStack = 0);
    // Does nothing if it was not started.
    void Join();

    void Run() const { m_run(m_argument); }

private:
    void (*m_run)(void*) = nullptr;
    void* m_argument = nullptr;
    uintptr_t m_handle = 0;
};

// A thread that nobody joins.
[[nodiscard]] bool StartDetachedThread(void* (*run)(void*), void* argument);

struct StackBounds {
    uintptr_t low = 0;
    uintptr_t high = 0;
};

// On macOS, yielding drops the thread to the lowest priority for a while. That suits a thread which waits for a lock's
// holder, but not one that others rely on to notice new work.
#ifdef __APPLE__
constexpr bool kIsYieldHarmless = false;
#else
constexpr bool kIsYieldHarmless = true;
#endif

// These are about the calling thread.
void YieldThread();
// Empty if the system does not say.
StackBounds ThreadStackBounds();
uint32_t AllowedCpuCount();
// Binds the thread to one of the allowed CPUs. `position` counts them from 0, and wraps round.
void PinThread(uint32_t position);
// Some systems start every thread in one group of processors. This moves the thread to the group for `position`.
void SpreadThread(uint32_t position);
// The number of the CPU that the thread is on. Only Linux needs help in placing threads, so elsewhere it is UINT32_MAX.
uint32_t CurrentCpu();
// Moves the thread to one of its allowed CPUs that `isWanted` accepts, if there is one. It is not bound to that CPU.
void MoveThreadToCpu(bool (*isWanted)(const void* argument, uint32_t cpu), const void* argument);
void NameThread(const char* name);
// From now on the system runs the thread only on a core that no other thread wants, as far as it can. The thread may
// use every CPU, even if the one that started it is pinned.
void MoveThreadToBackground();

// The CPUs that the process's quota pays for, rounded up; 0 if it has none.
uint32_t CpuQuota();

// Where there is no fork it does nothing.
void AtFork(void (*before)(), void (*inParent)(), void (*inChild)());

}  // namespace chika::jobs::platform
