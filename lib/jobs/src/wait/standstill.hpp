#pragma once

#include "worker/need_search.hpp"

namespace chika::jobs::detail {

// Proves that no thread of a system can ever go on, with no help from the clock. A thread makes one of these, looks for
// work, and finds none. If every other thread was idle before the look and no work has moved since, then it will find
// none until some does. Once all threads have shown that for the same state, that state will last.
class Standstill {
public:
    explicit Standstill(Context& context)
        : m_context(context),
          m_progress(context.GetRuntime().Progress()),
          m_othersWereIdle(!OthersAreAtWork(context)) {}

    // Whether no other thread has been at work since this was made.
    [[nodiscard]] bool NothingHasMoved() const {
        return m_othersWereIdle && !OthersAreAtWork(m_context) && m_context.GetRuntime().Progress() == m_progress;
    }

    // For after the fruitless look. `needs` tells which of the things that wait for the outside world matter to this
    // thread; with null, all do. Returns true if every thread is stuck.
    bool IsTotal(NeedSearch* needs) const;

private:
    Context& m_context;
    uint64_t m_progress;
    bool m_othersWereIdle;
};

}  // namespace chika::jobs::detail
