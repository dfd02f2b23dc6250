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
// WhenEnded, and a move to another thread such as ResumeOnMainThread.
#pragma once

#include <chika/jobs/detail/buffer.hpp>
#include <chika/jobs/detail/task_promise.hpp>

#include <array>
#include <atomic>
#include <memory>
#include <tuple>
#include <vector>

namespace chika::jobs {

template <class T>
class StartedTask;

// Does nothing until it is awaited or started, which can be done once. If its frame was refused, that fails.
template <class T = void>
class [[nodiscard]] Task {
public:
    static_assert(!std::is_reference_v<T>, "a Task returns a value: use a pointer or std::reference_wrapper");
    using promise_type = detail::Promise<T>;

    Task() = default;
    Task(Task&& other) noexcept { TakeFrom(other); }
    Task& operator=(Task&& other) noexcept {
        if (this != &other) {
            const Task old(std::move(*this));
            TakeFrom(other);
        }
        return *this;
    }
    ~Task() {
        if (m_frame != nullptr) m_frame->Destroy();
    }

private:
    template <class>
    friend struct detail::PromiseBase;
    friend class StartedTask<T>;

    explicit Task(detail::TaskFrame* frame) : m_frame(frame), m_wasRefused(frame == nullptr) {
        if (frame != nullptr) frame->owner = &m_frame;
    }

    void TakeFrom(Task& other) noexcept {
        m_frame = std::exchange(other.m_frame, nullptr);
        m_wasRefused = other.m_wasRefused;
        if (m_frame != nullptr) m_frame->owner = &m_frame;
    }

    mutable detail::TaskFrame* m_frame = nullptr;
    bool m_wasRefused = false;
};

namespace detail {

// Schedules a strand's job. With a `parent`, it is a child that can see a Cancel, but passes no outcome up.
JobHandle StartStrand(Strand& strand, SmallJobFunction function, JobOptions options, JobHandle parent);
Failure StartedTwice();
struct TaskAccess;

}  // namespace detail

// A task that runs as a job. Like a ScopedJob, it waits when it is destroyed, unless it was detached.
template <class T>
class [[nodiscard]] StartedTask {
public:
    StartedTask(JobSystem& jobs, Task<T> task, JobName name = "Task", JobOptions options = {})
        : StartedTask(jobs, std::move(task), name.Id<Root>(), options, {}) {
        if (detail::kHasExceptions && m_wasStartedBefore) detail::StartedTwice().Throw();
    }

    // False if its job, or memory for it, was refused.
    [[nodiscard]] bool IsValid() const { return m_job.IsValid(); }
    // Ends when the task does, and the same way.
    [[nodiscard]] JobHandle Handle() const { return m_job.Handle(); }

    // Waits, and gives the value or rethrows. Call one of these, once; they still work after Shutdown.
    T Get() { return TryGet().Take(); }
    JobResult<T> TryGet() {
        JobResult<> result = WaitForResult();
        if (!result) return {result.Result(), result.GetFailure()};
        return JobResult<T>(std::move(*m_state->value));
    }

    // Lets it run on by itself. A failure goes to onUnhandledFailure.
    void Detach() { m_job.Detach(); }

private:
    friend struct detail::TaskAccess;

    struct State {
        State(const JobAllocator& from, detail::Strand line, Task<T> first)
            : allocator(from), strand(std::move(line)), task(std::move(first)) {}

        JobAllocator allocator;
        std::atomic<uint32_t> holders = 2;  // the StartedTask and its job
        detail::Strand strand;
        Task<T> task;
        std::optional<detail::ValueOf<T>> value;
        detail::Failure failure;
    };

    struct LetGo {
        void operator()(State* state) const {
            // Pairs with the other holder's, so that the last sees all that the first wrote.
            if (state->holders.fetch_sub(1, std::memory_order_acq_rel) == 1) detail::Delete(state->allocator, state);
        }
    };

    class Root {
    public:
        explicit Root(State* state) : m_state(state) {}
        Root(Root&&) noexcept = default;
        ~Root() {
            if (!m_state) return;
            const Task<T> task = std::move(m_state->task);
            auto& promise = static_cast<detail::Promise<T>&>(*task.m_frame);
            if (promise.value) m_state->value.emplace(std::move(*promise.value));
            m_state->failure = m_state->strand.FailureOfJob();
        }

        void operator()() const {
            detail::Strand& strand = m_state->strand;
            strand.root = strand.jobs->CurrentJob();
            m_state->task.m_frame->strand = &strand;
            strand.Drive(*m_state->task.m_frame);
        }

    private:
        std::unique_ptr<State, LetGo> m_state;
    };

    StartedTask(JobSystem& jobs, Task<T> task, uint32_t name, JobOptions options, JobHandle parent) {
        if (task.m_wasRefused) return;
        m_wasStartedBefore = task.m_frame == nullptr || task.m_frame->strand != nullptr;
        if (m_wasStartedBefore) return;
        const JobAllocator allocator = GetDefaultAllocator();
        m_state.reset(detail::New<State>(allocator, allocator,
                                         detail::Strand{&jobs, name, detail::Traits(options).WithInheritedPriority()},
                                         std::move(task)));
        if (m_state)
            m_job = ScopedJob(jobs, detail::StartStrand(m_state->strand, Root(m_state.get()), options, parent));
    }

    JobResult<> WaitForResult() {
        using detail::Failure;
        if (m_wasStartedBefore) return {WaitResult::Failed, detail::StartedTwice()};
        if (!IsValid()) return {WaitResult::Failed, Failure(Failure::kRefused)};
        JobResult<> result = m_job.WaitForResult();
        if (result.Result() != WaitResult::Stale) return result;
        if (m_state->failure) return {WaitResult::Failed, m_state->failure};
        return m_state->value ? JobResult<>() : JobResult<>{WaitResult::Cancelled, Failure(Failure::kCancelled)};
    }

    std::unique_ptr<State, LetGo> m_state;
    ScopedJob m_job;
    bool m_wasStartedBefore = false;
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

template <class T>
JobResult<T> TrySyncWait(JobSystem& jobs, Task<T> task, JobName name = "Task", JobOptions options = {}) {
    return StartTask(jobs, std::move(task), name, options).TryGet();
}

// The task goes on in a later main-thread job, and stays on the main thread until it moves again.
[[nodiscard]] inline detail::ThreadMove ResumeOnMainThread() {
    return {detail::Traits({.target = JobTarget::MainThread})};
}
// The same for a WorkerOnly job.
[[nodiscard]] inline detail::ThreadMove ResumeOnWorker() {
    return {detail::Traits({.target = JobTarget::WorkerOnly})};
}
// The same for a Background job, which may block or compute for long.
[[nodiscard]] inline detail::ThreadMove ResumeInBackground() {
    return {detail::Traits({.target = JobTarget::Background})};
}
// The same for a job that is sent to that thread.
[[nodiscard]] inline detail::ThreadMove ResumeOn(AttachedThread& thread) {
    return {detail::Traits({.thread = &thread})};
}

// Resumes once the job has ended, however it did, and tells how.
inline Task<WaitResult> WhenEnded(JobHandle job) {
    const detail::TaskFrame& frame = co_await detail::CurrentFrame{};
    co_await detail::AllJobs{Prerequisites(&job, 1), false};
    co_return frame.strand->jobs->TryWait(job);
}

// Each WhenAll resumes once all have ended, and then passes on the failure of the first in the list that has one.

// The handles must outlive the co_await.
[[nodiscard]] inline detail::AllJobs WhenAll(std::span<const JobHandle> handles) {
    return {handles};
}

namespace detail {

struct TaskAccess {
    template <class T>
    static StartedTask<T> StartPart(const Strand& strand, Task<T>& task) {
        return {*strand.jobs, std::move(task), strand.name, {}, strand.root};
    }

    // Goes on past a failure, so that no part is left with one that nobody has seen.
    template <class T>
    static void KeepFirstFailure(StartedTask<T>& part, EndTask& first) {
        JobResult<> result = part.WaitForResult();
        if (!first.failure) first.failure = result.GetFailure();
    }

    template <class T>
    static ValueOf<T>&& ValueIn(StartedTask<T>& part) {
        return std::move(*part.m_state->value);
    }
};

template <size_t kCount>
Task<> WhenAllOf(std::array<JobHandle, kCount> handles) {
    const TaskFrame& frame = co_await CurrentFrame{};
    co_await AllJobs{handles, false};
    for (const JobHandle handle : handles) {
        EndTask end{WaitForResult(*frame.strand->jobs, handle).GetFailure()};
        if (end.failure) co_await end;
    }
}

}  // namespace detail

template <std::convertible_to<JobHandle>... More>
Task<> WhenAll(JobHandle first, const More&... more) {
    return detail::WhenAllOf(std::array<JobHandle, 1 + sizeof...(More)>{first, more...});
}

// Runs the tasks side by side, each as a job. A void task's place in the tuple holds std::monostate.
template <class... T>
Task<std::tuple<detail::ValueOf<T>...>> WhenAll(Task<T>... tasks) {
    using detail::TaskAccess;
    const detail::TaskFrame& frame = co_await detail::CurrentFrame{};
    std::tuple<StartedTask<T>...> parts{TaskAccess::StartPart(*frame.strand, tasks)...};
    const auto handles = std::apply([](const auto&... each) { return std::array{each.Handle()...}; }, parts);
    co_await detail::AllJobs{handles, false};
    detail::EndTask end;
    std::apply([&](auto&... each) { (TaskAccess::KeepFirstFailure(each, end), ...); }, parts);
    if (end.failure) co_await end;
    co_return std::apply([](auto&... each) { return std::tuple<detail::ValueOf<T>...>(TaskAccess::ValueIn(each)...); },
                         parts);
}

template <class T>
Task<std::vector<detail::ValueOf<T>>> WhenAll(std::vector<Task<T>> tasks) {
    using detail::TaskAccess;
    const detail::TaskFrame& frame = co_await detail::CurrentFrame{};
    detail::Buffer<StartedTask<T>> parts(GetDefaultAllocator());
    detail::Buffer<JobHandle> handles(parts.Allocator());
    detail::EndTask end;
    if (!parts.Reserve(tasks.size()) || !handles.Reserve(tasks.size())) {
        end.failure = detail::Failure(detail::Failure::kRefused);
        co_await end;
    }
    for (Task<T>& task : tasks) {
        handles.AddReserved(parts.AddReserved(TaskAccess::StartPart(*frame.strand, task)).Handle());
    }
    co_await detail::AllJobs{Prerequisites(handles.begin(), handles.size()), false};
    for (StartedTask<T>& part : parts) TaskAccess::KeepFirstFailure(part, end);
    if (end.failure) co_await end;
    std::vector<detail::ValueOf<T>> values;
    values.reserve(parts.size());
    for (StartedTask<T>& part : parts) values.push_back(TaskAccess::ValueIn(part));
    co_return values;
}

}  // namespace chika::jobs
