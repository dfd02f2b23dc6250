#pragma once

#include <chika/jobs/detail/compiler.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <new>
#include <type_traits>
#include <utility>

namespace chika::jobs {

struct ParallelForRange {
    uint32_t begin = 0;
    uint32_t end = 0;
    uint32_t chunkIndex = 0;
};

template <class T>
class Task;

namespace detail {

template <class T>
constexpr bool kIsTask = false;
template <class T>
constexpr bool kIsTask<Task<T>> = true;

// Calls one of the user's callables, and drops what it returns.
template <class F, class... Arguments>
CHIKA_INLINE void CallAndDiscard(F& callable, Arguments&&... arguments) {
    static_assert(!kIsTask<std::remove_cv_t<std::invoke_result_t<F&, Arguments...>>>,
                  "this callable returns a Task, which would never run: pass the Task to StartTask instead");
    static_cast<void>(std::invoke(callable, std::forward<Arguments>(arguments)...));
}

constexpr size_t kCallableSize = 48;
constexpr size_t kCallableAlignment = 16;

struct CallableOps {
    void (*invoke)(void* callable, const ParallelForRange* chunk);
    void (*relocate)(void* to, void* from) noexcept;
    void (*destroy)(void* callable) noexcept;  // null if there is nothing to do
};

template <class F, bool kTakesChunk>
struct CHIKA_PER_MODULE OpsFor {
    static_assert(sizeof(F) <= kCallableSize,
                  "a job's callable holds at most 48 bytes: capture a pointer or a shared_ptr to the data instead");
    static_assert(alignof(F) <= kCallableAlignment,
                  "a job's callable is aligned to at most 16 bytes: capture a pointer to the data instead");

    static void Invoke(void* callable, [[maybe_unused]] const ParallelForRange* chunk) {
        if constexpr (kTakesChunk) {
            CallAndDiscard(*static_cast<F*>(callable), ParallelForRange(*chunk));
        } else {
            CallAndDiscard(*static_cast<F*>(callable));
        }
    }
    static void Relocate(void* to, void* from) noexcept {
        ::new (to) F(std::move(*static_cast<F*>(from)));
        Destroy(from);
    }
    static void Destroy(void* callable) noexcept { static_cast<F*>(callable)->~F(); }

    static constexpr CallableOps kOps{Invoke, Relocate, std::is_trivially_destructible_v<F> ? nullptr : Destroy};
};

template <class F>
class Boxed {
public:
    explicit Boxed(F function) : m_function(std::make_unique<F>(std::move(function))) {}

    template <class... Arguments>
    decltype(auto) operator()(Arguments&&... arguments) const {
        return (*m_function)(std::forward<Arguments>(arguments)...);
    }

private:
    std::unique_ptr<F> m_function;
};

// How a callable is stored. A std::function fits in a slot with most standard libraries, but takes 64 bytes with
// Microsoft's. There it is moved to the heap, so that the same code compiles everywhere.
template <class F>
struct Storage {
    using Type = F;
};
template <class Signature>
struct Storage<std::function<Signature>> {
    using Function = std::function<Signature>;
    using Type = std::conditional_t<sizeof(Function) <= kCallableSize, Function, Boxed<Function>>;
};

struct Access;
struct ChunkCallableTag {};

}  // namespace detail

// A move-only `void()` callable of up to kCapacity bytes, stored without allocating. An empty one does nothing.
class SmallJobFunction {
public:
    static constexpr size_t kCapacity = detail::kCallableSize;

    SmallJobFunction() noexcept = default;

    template <class F, class Stored = typename detail::Storage<std::decay_t<F>>::Type>
        requires(!std::is_same_v<Stored, SmallJobFunction> && std::is_invocable_v<std::decay_t<F>&>)
    SmallJobFunction(F&& callable) : m_ops(&detail::OpsFor<Stored, false>::kOps) {
        ::new (static_cast<void*>(m_storage)) Stored(std::forward<F>(callable));
    }

    template <class F, class Stored = typename detail::Storage<std::decay_t<F>>::Type>
    SmallJobFunction(detail::ChunkCallableTag /*tag*/, F&& callable) : m_ops(&detail::OpsFor<Stored, true>::kOps) {
        ::new (static_cast<void*>(m_storage)) Stored(std::forward<F>(callable));
    }

    SmallJobFunction(SmallJobFunction&& other) noexcept : m_ops(other.MoveInto(m_storage)) {}
    SmallJobFunction& operator=(SmallJobFunction&& other) noexcept {
        if (this != &other) {
            Reset();
            m_ops = other.MoveInto(m_storage);
        }
        return *this;
    }
    ~SmallJobFunction() { Reset(); }

    explicit operator bool() const noexcept { return m_ops != nullptr; }
    void operator()() {
        if (m_ops != nullptr) m_ops->invoke(m_storage, nullptr);
    }
    void Reset() noexcept {
        if (m_ops != nullptr && m_ops->destroy != nullptr) m_ops->destroy(m_storage);
        m_ops = nullptr;
    }

private:
    friend struct detail::Access;

    const detail::CallableOps* MoveInto(void* storage) noexcept {
        if (m_ops != nullptr) m_ops->relocate(storage, m_storage);
        return std::exchange(m_ops, nullptr);
    }

    alignas(detail::kCallableAlignment) std::byte m_storage[kCapacity];
    const detail::CallableOps* m_ops = nullptr;
};

}  // namespace chika::jobs
