#pragma once

#include "platform/assert.hpp"
#include "platform/threads.hpp"

#include <functional>
#include <utility>

namespace chika::jobs::test {

// Started as the library starts its own, so that it is simulated whenever they are.
class OutsideThread {
public:
    explicit OutsideThread(std::function<void()> run) : m_run(std::move(run)) {
        const auto enter = [](void* self) { static_cast<OutsideThread*>(self)->m_run(); };
        if (!m_thread.Start(enter, this)) platform::Abort("a thread could not be started");
    }
    OutsideThread(const OutsideThread&) = delete;
    OutsideThread& operator=(const OutsideThread&) = delete;
    ~OutsideThread() { Join(); }

    void Join() { m_thread.Join(); }

private:
    std::function<void()> m_run;
    platform::Thread m_thread;
};

}  // namespace chika::jobs::test
