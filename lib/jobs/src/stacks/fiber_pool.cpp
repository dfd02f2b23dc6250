#include "stacks/fiber_pool.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <new>

namespace chika::jobs::detail {
namespace {

using platform::Fiber;

constexpr uint32_t kCachedStacks = 4;
// Freeing a fiber takes some tens of microseconds, and the thread may be wanted for a frame.
constexpr uint32_t kFreedAtOnce = 8;

// Unique in the process, since one trace may hold several job systems.
uint64_t NextStackId() {
    static std::atomic<uint64_t> last = 0;
    return ++last;
}

}  // namespace

Stack* FiberPool::PopFrom(Stack*& list) {
    return list == nullptr ? nullptr : std::exchange(list, list->m_nextUnused);
}

void FiberPool::PushOn(Stack*& list, Stack& stack) {
    stack.m_nextUnused = std::exchange(list, &stack);
}

FiberPool::FiberPool(size_t allowance, void (*entry)(void*), uint32_t most, uint64_t idleTicks)
    : m_entry(entry), m_size(2 * (allowance + kSchedulerFrames)), m_most(most), m_idleTicks(idleTicks) {}

FiberPool::~FiberPool() {
    while (m_newestMade != nullptr) Free(*std::exchange(m_newestMade, m_newestMade->m_olderMade));
}

void FiberPool::Free(Stack& stack) const {
    stack.m_fiber.Stop();
    Fiber::UnmapStack(&stack, m_size);
}

Stack* FiberPool::PopUnused() {
    if (m_unused == nullptr) return nullptr;
    const uint32_t left = m_unusedCount.load(kRelaxed) - 1;
    m_unusedCount.store(left, kRelaxed);
    m_fewestUnused = std::min(m_fewestUnused, left);
    m_due = std::min(m_due, left);
    return PopFrom(m_unused);
}

Stack* FiberPool::TakeUnused(Cache& cache) {
    if (cache.m_size != 0) {
        --cache.m_size;
        return PopFrom(cache.m_first);
    }
    const std::lock_guard lock(m_mutex);
    return PopUnused();
}

Stack* FiberPool::Make() {
    static_assert(sizeof(Stack) <= Fiber::kRecordSize);
    void* record = Count() < m_most ? Fiber::MapStack(m_size) : nullptr;
    if (record == nullptr) return nullptr;
    auto* stack = ::new (record) Stack;
    stack->m_id = NextStackId();
    if (!stack->m_fiber.Start(record, m_size, m_entry)) {
        Fiber::UnmapStack(record, m_size);
        return nullptr;
    }
    const std::lock_guard lock(m_mutex);
    if (m_newestMade != nullptr) m_newestMade->m_newerMade = stack;
    stack->m_olderMade = std::exchange(m_newestMade, stack);
    m_count.fetch_add(1, kRelaxed);
    return stack;
}

void FiberPool::Unlink(const Stack& stack) {
    if (stack.m_olderMade != nullptr) stack.m_olderMade->m_newerMade = stack.m_newerMade;
    (stack.m_newerMade != nullptr ? stack.m_newerMade->m_olderMade : m_newestMade) = stack.m_olderMade;
    m_count.fetch_sub(1, kRelaxed);
}

bool FiberPool::Trim(uint64_t now) {
    m_trimmedAt.store(now, kRelaxed);
    std::unique_lock lock(m_mutex);
    if (TicksApart(now, m_periodStart) > m_idleTicks) {
        m_periodStart = now;
        m_due = std::exchange(m_fewestUnused, m_unusedCount.load(kRelaxed));
    }
    Stack* toFree = nullptr;
    for (uint32_t count = 0; count < kFreedAtOnce && m_due != 0; ++count) {
        --m_due;
        Stack& stack = *PopUnused();
        Unlink(stack);
        PushOn(toFree, stack);
    }
    const bool moreAreDue = m_due != 0;
    lock.unlock();
    while (toFree != nullptr) Free(*PopFrom(toFree));
    return moreAreDue;
}

void FiberPool::ShowToLeakChecker() {
    const std::lock_guard lock(m_mutex);
    for (const Stack* stack = m_newestMade; stack != nullptr; stack = stack->m_olderMade) {
        const auto top = reinterpret_cast<uintptr_t>(stack);
        Fiber::ShowToLeakChecker({top - m_size, top});
    }
}

void FiberPool::Give(Cache& cache, Stack& stack) {
    CHIKA_ASSERT(stack.m_id != 0 && &stack != cache.m_first);
    if (cache.m_size == kCachedStacks) {
        const std::lock_guard lock(m_mutex);
        PushOn(m_unused, *PopFrom(cache.m_first));
        m_unusedCount.store(m_unusedCount.load(kRelaxed) + 1, kRelaxed);
    } else {
        ++cache.m_size;
    }
    PushOn(cache.m_first, stack);
}

}  // namespace chika::jobs::detail
