// The scheduler's Sync policy on Relacy's atomics. Include it last: Relacy redefines `new`, `delete` and much else.
#pragma once

#include <atomic>
#include <source_location>
#include <string_view>

#include <relacy/relacy.hpp>
#undef Sleep

namespace chika::jobs::model {

// One operation to run with relaxed order, named by its function and its kind.
struct Weakening {
    std::string_view function;
    std::string_view operation;
};
inline Weakening g_weakening;

using Where = std::source_location;

template <class T>
class Atomic {
public:
    [[nodiscard]] T load(std::memory_order order, Where where = Where::current()) const {
        return m_value.load(Order(order, "load", where), Info(where));
    }
    void store(T value, std::memory_order order, Where where = Where::current()) {
        m_value.store(value, Order(order, "store", where), Info(where));
    }
    T exchange(T value, std::memory_order order, Where where = Where::current()) {
        return m_value.exchange(value, Order(order, "exchange", where), Info(where));
    }
    T fetch_add(T value, std::memory_order order, Where where = Where::current()) {
        return m_value.fetch_add(value, Order(order, "fetch_add", where), Info(where));
    }
    T fetch_sub(T value, std::memory_order order, Where where = Where::current()) {
        return m_value.fetch_sub(value, Order(order, "fetch_sub", where), Info(where));
    }
    T fetch_or(T value, std::memory_order order, Where where = Where::current()) {
        return m_value.fetch_or(value, Order(order, "fetch_or", where), Info(where));
    }
    T fetch_and(T value, std::memory_order order, Where where = Where::current()) {
        return m_value.fetch_and(value, Order(order, "fetch_and", where), Info(where));
    }
    bool compare_exchange_strong(T& seen, T value, std::memory_order success, std::memory_order failure,
                                 Where where = Where::current()) {
        return m_value.compare_exchange_strong(seen, value, Order(success, "compare_exchange", where), Info(where),
                                               Order(failure, "compare_exchange", where), Info(where));
    }
    bool compare_exchange_weak(T& seen, T value, std::memory_order success, std::memory_order failure,
                               Where where = Where::current()) {
        return compare_exchange_strong(seen, value, success, failure, where);
    }

private:
    static rl::debug_info Info(Where where) { return {where.function_name(), where.file_name(), where.line()}; }

    static rl::memory_order Order(std::memory_order order, std::string_view operation, Where where) {
        const bool weakened =
            operation == g_weakening.operation &&
            std::string_view(where.function_name()).find(g_weakening.function) != std::string_view::npos;
        if (weakened || order == std::memory_order::relaxed) return rl::mo_relaxed;
        if (order == std::memory_order::acquire) return rl::mo_acquire;
        if (order == std::memory_order::release) return rl::mo_release;
        return order == std::memory_order::acq_rel ? rl::mo_acq_rel : rl::mo_seq_cst;
    }

    rl::atomic<T> m_value;
};

// A thread that waits here for good is a deadlock to Relacy.
class Signal {
public:
    void Post() {
        m_mutex.lock($);
        RL_ASSERT(!m_posted($));
        m_posted($) = true;
        m_changed.notify_one($);
        m_mutex.unlock($);
    }
    void Wait() {
        m_mutex.lock($);
        while (!m_posted($)) m_changed.wait(m_mutex, $);
        m_posted($) = false;
        m_mutex.unlock($);
    }

private:
    rl::mutex m_mutex;
    rl::condition_variable m_changed;
    rl::var<bool> m_posted{false};
};

struct Sync {
    template <class T>
    using Atomic = model::Atomic<T>;
    using Signal = model::Signal;
    struct Backoff {
        static void Wait() { rl::yield(1, $); }
    };
    static void YieldThread() { rl::yield(1, $); }
};

}  // namespace chika::jobs::model
