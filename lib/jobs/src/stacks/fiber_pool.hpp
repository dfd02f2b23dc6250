#pragma once

#include "platform/sync.hpp"
#include "stacks/stack.hpp"

#include <cstdint>

namespace chika::jobs::detail {

// Makes a job system's spare stacks on demand, and keeps those that no thread needs.
class FiberPool {
public:
    // The few that one thread keeps to itself.
    class Cache {
        friend class FiberPool;

        Stack* first = nullptr;
        uint32_t size = 0;
    };

    // `allowance` is what each job must find free. Every stack begins in `entry`.
    FiberPool(size_t allowance, void (*entry)(void* stack));
    FiberPool(const FiberPool&) = delete;
    FiberPool& operator=(const FiberPool&) = delete;
    ~FiberPool();

    // Null if there is no unused one.
    Stack* TakeUnused(Cache& cache);
    // Null if the system has no memory for it.
    Stack* Make();
    [[nodiscard]] uint32_t MadeCount() const { return m_madeCount.load(kRelaxed); }
    // The stack may still be running, so it is another one that goes where other threads can take it.
    void Give(Cache& cache, Stack& stack);
    void ShowToLeakChecker();

private:
    static Stack* PopFrom(Stack*& list);
    static void PushOn(Stack*& list, Stack& stack);

    void (*m_entry)(void*);
    size_t m_size;

    Mutex m_mutex;
    Stack* m_unused = nullptr;
    Stack* m_made = nullptr;
    Atomic<uint32_t> m_madeCount{0};
};

}  // namespace chika::jobs::detail
