#include "state/background_task.hpp"

namespace chika::viewer {

void BackgroundTask::Request(Work work) {
    if (!m_running) return Start(std::move(work));
    m_next = std::move(work);
    m_replaced = true;
}

void BackgroundTask::Start(Work work) {
    if (!work) return;
    m_work = std::move(work);
    m_running = true;
    const auto perform = [this] {
        try {
            m_publish = m_work();
        } catch (const std::bad_alloc&) {
            m_publish = [this] { m_onError("there is not enough memory for this trace"); };
        } catch (const std::exception& error) {
            m_publish = [this, message = std::string(error.what())] { m_onError(message); };
        }
    };
    const jobs::JobHandle worker = m_jobs.Schedule("Viewer.Work", perform, jobs::JobTarget::WorkerOnly);
    m_jobs.Detach(m_jobs.ScheduleAfter({worker}, "Viewer.Publish", [this] { Finish(); },
                                       {.target = jobs::JobTarget::MainThread}));
    m_jobs.Detach(worker);
}

void BackgroundTask::Finish() {
    const Publish publish = std::exchange(m_publish, {});
    m_work = {};
    m_running = false;
    if (std::exchange(m_replaced, false)) return Start(std::exchange(m_next, {}));
    publish();
}

}  // namespace chika::viewer
