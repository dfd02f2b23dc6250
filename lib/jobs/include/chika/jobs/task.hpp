// Coroutines on the job system. A suspended task holds no thread and no stack.
//
//     Task<Mesh> LoadMesh(Path path) {
//         auto [vertices, material] = co_await WhenAll(ReadVertices(path), ReadMaterial(path));
//         co_await ResumeOnMainThread();
//         co_return Upload(vertices, material);
//     }
//     Mesh mesh = SyncWait(jobs, LoadMesh(path));
//
// A task can await a Task, a JobHandle (like Wait, this does not release it), a ScopedJob, a JobCounter, WhenAll,
// ResumeOnMainThread and ResumeOnWorker.
#pragma once

#include <chika/jobs/detail/task_promise.hpp>

#include <array>
#include <memory>
#include <tuple>
#include <vector>

namespace chika::jobs {

template <class T>
class StartedTask;

// Does nothing until it is awaited or started, which can be done once.
template <class T = void>
class [[nodiscard]] Task {
public:
    static_assert(!std::is_reference_v<T>, "a Task returns a value: use a pointer or std::reference_wrapper");
    using promise_type = detail::Promise<T>;

    Task() = default;
    Task(Task&& other) noexcept : m_frame(std::exchange(other.m_frame, {})) {}
    Task& operator=(Task&& other) noexcept {
        Task taken(std::move(other));
        std::swap(m_frame, taken.m_frame);
        return *this;
    }
    ~Task() {
        if (m_frame) m_frame.destroy();
    }

private:
    template <class>
    friend struct detail::PromiseBase;
    friend class StartedTask<T>;

    explicit Task(std::coroutine_handle<promise_type> frame) : m_frame(frame) {}

    std::coroutine_handle<promise_type> m_frame;
};

// A task that runs as a job. Like a ScopedJob, it waits when it is destroyed, unless it was detached.
template <class T>
class [[nodiscard]] StartedTask {
public:
    StartedTask(JobSystem& jobs, Task<T> task, JobName name = "Task", JobOptions options = {}) {
        if (!task.m_frame || task.m_frame.done()) throw JobUsageError("a Task can be started only once");
        const uint32_t id = name.Id<Root>();
        m_state = std::make_shared<State>(State{{&jobs, id, options.target}, std::move(task), {}});
        options.detached = false;
        m_job = ScopedJob(jobs, jobs.Schedule(id, Root(m_state), options));
    }

    // False if its job was refused.
    [[nodiscard]] bool IsValid() const { return m_job.IsValid(); }
    // Ends when the task does, and the same way.
    [[nodiscard]] JobHandle Handle() const { return m_job.Handle(); }

    // Waits, and gives the value or rethrows. Call it once; it still works after Shutdown.
    T Get() {
        if (!IsValid()) throw JobRefusedError();
        try {
            m_job.Wait();
        } catch (const InvalidJobHandleError&) {
            return m_state->result.Take();
        }
        return m_state->result.Take();
    }

    // Lets it run on by itself. A failure goes to onUnhandledFailure.
    void Detach() { m_job.Detach(); }

private:
    struct State {
        detail::Strand strand;
        Task<T> task;
        detail::TaskResult<T> result;
    };

    class Root {
    public:
        explicit Root(std::shared_ptr<State> state) : m_state(std::move(state)) {}
        Root(Root&&) noexcept = default;
        ~Root() {
            if (!m_state) return;
            const Task<T> task = std::move(m_state->task);
            auto& result = task.m_frame.promise().result;
            if (result.value) m_state->result.value.emplace(std::move(*result.value));
            m_state->result.error = result.error;
        }

        void operator()() const {
            detail::Strand& strand = m_state->strand;
            strand.root = strand.jobs->CurrentJob();
            m_state->task.m_frame.promise().strand = &strand;
            strand.Drive(m_state->task.m_frame);
        }

    private:
        std::shared_ptr<State> m_state;
    };

    std::shared_ptr<State> m_state;
    ScopedJob m_job;
};

template <class T>
StartedTask<T> StartTask(JobSystem& jobs, Task<T> task, JobName name = "Task", JobOptions options = {}) {
    return {jobs, std::move(task), name, options};
}

// For ordinary code: runs the task and gives its value, or rethrows.
template <class T>
T SyncWait(JobSystem& jobs, Task<T> task, JobName name = "Task", JobOptions options = {}) {
    return StartTask(jobs, std::move(task), name, options).Get();
}

// The task goes on in a later main-thread job, and stays on the main thread until it moves again.
[[nodiscard]] inline detail::ThreadMove ResumeOnMainThread() {
    return {JobTarget::MainThread};
}
// The same for a WorkerOnly job.
[[nodiscard]] inline detail::ThreadMove ResumeOnWorker() {
    return {JobTarget::WorkerOnly};
}

// Each WhenAll resumes once all have ended, and then throws the exception of the first in the list that has one.

// The handles must outlive the co_await.
[[nodiscard]] inline detail::AllJobs WhenAll(std::span<const JobHandle> handles) {
    return {handles};
}

template <std::convertible_to<JobHandle>... More>
Task<> WhenAll(JobHandle first, const More&... more) {
    using Handles = std::array<JobHandle, 1 + sizeof...(More)>;
    return [](Handles handles) -> Task<> { co_await WhenAll(std::span<const JobHandle>(handles)); }({first, more...});
}

namespace detail {
template <class T>
ValueOf<T> GetValue(StartedTask<T>& task) {
    if constexpr (std::is_void_v<T>) {
        task.Get();
        return {};
    } else {
        return task.Get();
    }
}
}  // namespace detail

// Runs the tasks side by side, each as a job. A void task's place in the tuple holds std::monostate.
template <class... T>
Task<std::tuple<detail::ValueOf<T>...>> WhenAll(Task<T>... tasks) {
    const detail::Strand& strand = co_await detail::CurrentStrand{};
    std::tuple<StartedTask<T>...> started{StartTask(*strand.jobs, std::move(tasks), strand.name)...};
    const auto handles = std::apply([](const auto&... each) { return std::array{each.Handle()...}; }, started);
    co_await detail::AllJobs{handles, false};
    co_return std::apply([](auto&... each) { return std::tuple<detail::ValueOf<T>...>{detail::GetValue(each)...}; },
                         started);
}

template <class T>
Task<std::vector<detail::ValueOf<T>>> WhenAll(std::vector<Task<T>> tasks) {
    const detail::Strand& strand = co_await detail::CurrentStrand{};
    std::vector<StartedTask<T>> started;
    std::vector<JobHandle> handles;
    handles.reserve(tasks.size());
    for (Task<T>& task : tasks) {
        handles.push_back(started.emplace_back(*strand.jobs, std::move(task), strand.name).Handle());
    }
    co_await detail::AllJobs{handles, false};
    std::vector<detail::ValueOf<T>> values;
    values.reserve(started.size());
    for (StartedTask<T>& task : started) values.push_back(detail::GetValue(task));
    co_return values;
}

}  // namespace chika::jobs
