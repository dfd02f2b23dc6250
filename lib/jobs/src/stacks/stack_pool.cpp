#include "stacks/stack_pool.hpp"

#include "core/messages.hpp"

#include <atomic>

namespace chika::jobs::detail {
namespace {

// For the scheduler's own frames between the check and the job, and the system's above the first one.
constexpr size_t kSchedulerFrames = size_t{16} << 10;

// Unique in the process, since one trace may hold several job systems.
uint64_t NextStackId() {
    static std::atomic<uint64_t> last = 0;
    return ++last;
}

}  // namespace

StackRoom StackRoom::Within(platform::StackBounds bounds, size_t allowance) {
    const uintptr_t lowest = bounds.low + allowance + kSchedulerFrames;
    return {lowest, bounds.high > lowest ? bounds.high - lowest : 0};
}

StackPool::StackPool(const JobSystemCreateInfo& settings, void (*entry)(void*))
    : m_settings(settings), m_entry(entry), m_mappedSize(2 * (settings.stackSize + kSchedulerFrames)) {}

Stack& StackPool::Take() {
    std::unique_lock lock(m_mutex);
    if (!m_unused.empty()) {
        Stack* stack = m_unused.back();
        m_unused.pop_back();
        return *stack;
    }
    if (m_all.size() >= m_settings.maxStacks) {
        lock.unlock();
        ReportStackLimit(m_settings);
        lock.lock();
    }
    return *m_all.emplace_back(std::make_unique<Stack>(m_mappedSize, m_entry, NextStackId()));
}

void StackPool::Give(Stack& stack) {
    const std::lock_guard lock(m_mutex);
    m_unused.push_back(&stack);
}

StackRoom StackPool::RoomBelow(uintptr_t top) const {
    return StackRoom::Within({top - m_mappedSize + kSchedulerFrames, top}, m_settings.stackSize);
}

}  // namespace chika::jobs::detail
