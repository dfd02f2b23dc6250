#pragma once

#include <chika/jobs/job_system.hpp>

#include <functional>

namespace chika::viewer {

// Does one piece of work at a time on a worker, and publishes its result in a main-thread job. A new request replaces
// all before it, whose results are dropped. It must outlive the job system's shutdown.
class BackgroundTask {
public:
    using Publish = std::function<void()>;
    using Work = std::function<Publish()>;
    using OnError = std::function<void(std::string_view message)>;

    BackgroundTask(jobs::JobSystem& jobs, OnError onError) : m_jobs(jobs), m_onError(std::move(onError)) {}

    // An empty `work` only drops the earlier requests.
    void Request(Work work);
    bool IsBusy() const { return m_running; }

private:
    void Start(Work work);
    void Finish();

    jobs::JobSystem& m_jobs;
    OnError m_onError;
    bool m_running = false;
    bool m_replaced = false;
    Work m_next;
    // Only the worker may touch these while m_running is set.
    Work m_work;
    Publish m_publish;
};

}  // namespace chika::viewer
