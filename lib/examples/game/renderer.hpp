// The render thread. It draws each frame while the main thread simulates the next.
#pragma once

#include "work.hpp"

#include <chika/jobs.hpp>
#include <chika/profiler.hpp>

#include <condition_variable>
#include <mutex>
#include <thread>

namespace game {

class Renderer {
public:
    Renderer(chika::jobs::JobSystem& jobs, double scale) : m_jobs(jobs), m_scale(scale) {
        std::unique_lock lock(m_mutex);
        m_changed.wait(lock, [this] { return m_attached != nullptr; });
    }
    Renderer(const Renderer&) = delete;
    Renderer& operator=(const Renderer&) = delete;
    ~Renderer() {
        const std::lock_guard lock(m_mutex);
        m_isStopping = true;
        m_changed.notify_all();
    }

    // For jobs that need the graphics device.
    [[nodiscard]] chika::jobs::AttachedThread& Thread() const { return *m_attached; }

    // Waits until every frame that was handed over has been drawn, and returns how many that is.
    uint32_t WaitUntilDrawn() {
        std::unique_lock lock(m_mutex);
        // The profiler cannot see a condition variable. These marks tell it which thread waits for which.
        CHIKA_AWAIT("Frame drawn", m_submitted);
        m_changed.wait(lock, [this] { return m_drawn == m_submitted; });
        return m_drawn;
    }

    void Submit() {
        WaitUntilDrawn();
        const std::lock_guard lock(m_mutex);
        ++m_submitted;
        CHIKA_SIGNAL("Frame submitted", m_submitted);
        m_changed.notify_all();
    }

private:
    void Run() {
        chika::jobs::AttachedThread attached(m_jobs, "Render");
        std::unique_lock lock(m_mutex);
        m_attached = &attached;
        for (;;) {
            m_changed.notify_all();
            {
                CHIKA_AWAIT("Frame submitted", m_drawn + 1);
                m_changed.wait(lock, [this] { return m_drawn != m_submitted || m_isStopping; });
            }
            if (m_drawn == m_submitted) return;
            lock.unlock();
            attached.Pump();
            Draw();
            lock.lock();
            ++m_drawn;
            CHIKA_SIGNAL("Frame drawn", m_drawn);
        }
    }

    void Draw() {
        chika::jobs::ParallelForAndWait(m_jobs, 60, "Commands", [](chika::jobs::ParallelForRange lists) {
            Work(20.0 * (lists.end - lists.begin));
        });
        CHIKA_SCOPE("Draw");
        Work(1000 * m_scale);
    }

    chika::jobs::JobSystem& m_jobs;
    const double m_scale;
    std::mutex m_mutex;
    std::condition_variable m_changed;
    chika::jobs::AttachedThread* m_attached = nullptr;
    uint32_t m_submitted = 0;
    uint32_t m_drawn = 0;
    bool m_isStopping = false;
    std::jthread m_thread{[this] { Run(); }};  // last, so that it starts after the rest and ends before it
};

}  // namespace game
