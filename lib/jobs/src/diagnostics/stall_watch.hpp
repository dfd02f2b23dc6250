#pragma once

#include "worker/runtime.hpp"

namespace chika::jobs::detail {

// The thread behind `stallTimeout`.
class StallWatch {
public:
    explicit StallWatch(Runtime& runtime) : m_runtime(runtime) {}

    // Returns true if the thread has started, or if the settings ask for none.
    [[nodiscard]] bool Start();
    void Stop();

private:
    void Watch();

    Runtime& m_runtime;
    platform::Thread m_thread;
    Signal m_stop;
};

}  // namespace chika::jobs::detail
