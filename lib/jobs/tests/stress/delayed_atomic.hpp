// Swapped in for std::atomic in the soak's copy of the library, so that threads stall between any two steps.
#pragma once

#include <atomic>
#include <cstdint>

namespace chika::jobs::detail {

void MaybeDelay();

template <class T>
class SwappedAtomic {
public:
    SwappedAtomic() = default;
    constexpr explicit SwappedAtomic(T value) : m_value(value) {}

    [[nodiscard]] T load(std::memory_order order) const { return Delayed().load(order); }
    void store(T value, std::memory_order order) { Delayed().store(value, order); }
    T exchange(T value, std::memory_order order) { return Delayed().exchange(value, order); }
    T fetch_add(T value, std::memory_order order) { return Delayed().fetch_add(value, order); }
    T fetch_sub(T value, std::memory_order order) { return Delayed().fetch_sub(value, order); }
    T fetch_or(T value, std::memory_order order) { return Delayed().fetch_or(value, order); }
    T fetch_and(T value, std::memory_order order) { return Delayed().fetch_and(value, order); }
    bool compare_exchange_strong(T& seen, T value, std::memory_order success, std::memory_order failure) {
        return Delayed().compare_exchange_strong(seen, value, success, failure);
    }
    bool compare_exchange_weak(T& seen, T value, std::memory_order success, std::memory_order failure) {
        return Delayed().compare_exchange_weak(seen, value, success, failure);
    }

private:
    std::atomic<T>& Delayed() const {
        MaybeDelay();
        return m_value;
    }

    mutable std::atomic<T> m_value;
};

}  // namespace chika::jobs::detail
