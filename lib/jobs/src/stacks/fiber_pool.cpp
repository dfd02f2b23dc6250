#include "stacks/fiber_pool.hpp"

#include <atomic>
#include <mutex>
#include <new>

namespace chika::jobs::detail {
namespace {

using platform::Fiber;

constexpr uint32_t kCachedStacks = 4;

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

FiberPool::FiberPool(size_t allowance, void (*entry)(void*))
    : m_entry(entry), m_size(2 * (allowance + kSchedulerFrames)) {}

FiberPool::~FiberPool() {
    while (m_made != nullptr) {
        Stack* stack = std::exchange(m_made, m_made->m_nextMade);
        stack->m_fiber.Stop();
        Fiber::UnmapStack(stack, m_size);
    }
}

Stack* FiberPool::TakeUnused(Cache& cache) {
    if (cache.size != 0) {
        --cache.size;
        return PopFrom(cache.first);
    }
    const std::lock_guard lock(m_mutex);
    return PopFrom(m_unused);
}

Stack* FiberPool::Make() {
    static_assert(sizeof(Stack) <= Fiber::kRecordSize);
    void* record = Fiber::MapStack(m_size);
    if (record == nullptr) return nullptr;
    auto* stack = ::new (record) Stack;
    stack->m_id = NextStackId();
    if (!stack->m_fiber.Start(record, m_size, m_entry)) {
        Fiber::UnmapStack(record, m_size);
        return nullptr;
    }
    const std::lock_guard lock(m_mutex);
    stack->m_nextMade = std::exchange(m_made, stack);
    m_madeCount.fetch_add(1, kRelaxed);
    return stack;
}

void FiberPool::ShowToLeakChecker() {
    const std::lock_guard lock(m_mutex);
    for (const Stack* stack = m_made; stack != nullptr; stack = stack->m_nextMade) {
        const auto top = reinterpret_cast<uintptr_t>(stack);
        Fiber::ShowToLeakChecker({top - m_size, top});
    }
}

void FiberPool::Give(Cache& cache, Stack& stack) {
    CHIKA_ASSERT(stack.m_id != 0 && &stack != cache.first);
    if (cache.size == kCachedStacks) {
        const std::lock_guard lock(m_mutex);
        PushOn(m_unused, *PopFrom(cache.first));
    } else {
        ++cache.size;
    }
    PushOn(cache.first, stack);
}

}  // namespace chika::jobs::detail
