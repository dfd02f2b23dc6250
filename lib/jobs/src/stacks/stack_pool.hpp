#pragma once

#include <chika/jobs/create_info.hpp>

#include "platform/fiber.hpp"

#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

namespace chika::jobs::detail {

struct Context;

// The stack pointers at which a job may start with its full allowance.
struct StackRoom {
    uintptr_t lowest = 0;
    uintptr_t size = 0;

    static StackRoom Within(platform::StackBounds bounds, size_t allowance);
    [[nodiscard]] bool Contains(uintptr_t pointer) const { return pointer - lowest < size; }
};

struct Stack {
    Stack() = default;
    Stack(size_t bytes, void (*entry)(void*), uint64_t number) : fiber(bytes, entry, this), id(number) {}

    platform::Fiber fiber;
    uint64_t id = 0;  // 0 for a thread's own stack
    Context* user = nullptr;
    StackRoom room;
};

// Makes stacks on demand and keeps those that no thread needs. Threads hold a few spares of their own.
class StackPool {
public:
    StackPool(const JobSystemCreateInfo& settings, void (*entry)(void* stack));

    // At the limit it calls the handler. Throws std::bad_alloc if the system has no more.
    Stack& Take();
    void Give(Stack& stack);

    // For a new stack, from the first function that runs on it.
    [[nodiscard]] StackRoom RoomBelow(uintptr_t top) const;

private:
    const JobSystemCreateInfo& m_settings;
    void (*m_entry)(void*);
    size_t m_mappedSize;

    std::mutex m_mutex;
    std::vector<std::unique_ptr<Stack>> m_all;
    std::vector<Stack*> m_unused;
};

}  // namespace chika::jobs::detail
