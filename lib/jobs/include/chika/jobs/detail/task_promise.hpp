// The machinery of Task. A started task and those that it awaits form a strand: one job, with a child job for each time
// that it resumes. That job owns the frames, so they are destroyed however it ends.
//
// An await that fails throws in a file that is compiled with exceptions. In any other it ends its task with that
// failure, as an exception that nobody catches would. `kThrows` keeps the two apart in a program that has both.
#pragma once

#include <chika/jobs/job_system.hpp>
#include <chika/jobs/scoped_job.hpp>
#include <chika/profiler/scope.hpp>

#include <coroutine>
#include <exception>
#include <optional>
#include <type_traits>
#include <utility>

namespace chika::jobs {

template <class T>
class Task;

namespace detail {

struct Strand;

// The part of a promise that does not depend on its value.
struct TaskFrame {
    // Null if refused. A frame is aligned as its size allows, since compilers do not pass the alignment.
    static void* operator new(size_t bytes) noexcept;
    static void operator delete(void* frame, size_t bytes) noexcept;

    // Destroys this frame and those that it is awaiting. The innermost goes first, so a long chain takes no stack.
    void Destroy() noexcept;
    // Makes `next` the next to run. If `next` cannot be awaited, this task ends with that failure. But if the task
    // `catches` exceptions, this instead sets `error` and returns false.
    bool Call(TaskFrame* next, bool wasRefused, bool catches, Failure& error) noexcept;
    // The task is over, with `failure` if that is set. Hands over to whoever awaits it and can take the outcome.
    void End() noexcept;
    void EndWith(Failure error) noexcept {
        failure = std::move(error);
        End();
    }

    std::coroutine_handle<> handle;
    TaskFrame** owner = nullptr;  // in its Task
    Strand* strand = nullptr;     // set once it has started
    TaskFrame* caller = nullptr;
    TaskFrame* callee = nullptr;
    bool callerCatches = true;
    Failure failure;
};

// Frames hand over to each other through a loop, because symmetric transfer needs a tail call that -O0 does not make.
struct Driver {
    TaskFrame* next;
    Failure failure{};
};

// What a task awaits, and what becomes of a failure there.
struct Awaited {
    enum OnFailure : uint8_t { kIgnore, kThrow, kEndTask };

    Prerequisites jobs;
    OnFailure onFailure;
    ScopedJob* scoped = nullptr;  // to be told that its failure has been seen
    Failure failure{};
};

struct Strand {
    JobSystem* jobs;
    uint32_t name;
    Traits routing;  // of its next steps
    JobHandle root{};
    Driver* driver = nullptr;
    profiler::detail::TaskScopes scopes{};

    // Runs until the strand suspends or ends, and fails the current job if the strand does.
    void Drive(TaskFrame& frame, Awaited* awaited = nullptr);
    // These two are for await_suspend: the frame goes on at once if they return false.
    bool Await(TaskFrame& frame, Awaited& awaited);
    bool Move(TaskFrame& frame, Awaited& nothing, Traits where);
    // For while its job is ending. It may have failed although the task did not, as by FailCurrentJob.
    [[nodiscard]] Failure FailureOfJob() const;
};

struct ThreadMove {
    Traits routing;
};
struct AllJobs {
    Prerequisites handles;
    bool passesFailure = true;
};
struct CurrentFrame {};
// Awaiting it ends the task.
struct EndTask {
    Failure failure;
};

template <bool kThrows>
constexpr Awaited::OnFailure OnFailureFor() {
    return kThrows ? Awaited::kThrow : Awaited::kEndTask;
}

struct JobsAwaiter : std::suspend_always {
    TaskFrame& frame;
    Awaited awaited;
    std::optional<JobHandle> single{};
    std::optional<Traits> destination{};

    bool await_suspend(std::coroutine_handle<> /*caller*/) {
        if (destination) return frame.strand->Move(frame, awaited, *destination);
        if (single) awaited.jobs = Prerequisites(&*single, 1);
        return frame.strand->Await(frame, awaited);
    }
    void await_resume() const {
        if (awaited.failure) awaited.failure.Throw();
    }
};

struct FrameAwaiter : std::suspend_never {
    TaskFrame& frame;

    [[nodiscard]] TaskFrame& await_resume() const { return frame; }
};

// Suspends a new task, and notes its handle. coroutine_handle::from_promise could give the handle too, but with Clang
// and Microsoft's library its result is wrong for a promise that is aligned to more than 16 bytes.
struct StartAwaiter : std::suspend_always {
    TaskFrame& frame;

    void await_suspend(std::coroutine_handle<> handle) const noexcept { frame.handle = handle; }
};

struct EndAwaiter : std::suspend_always {
    TaskFrame& frame;

    void await_suspend(std::coroutine_handle<> /*frame*/) const noexcept { frame.End(); }
};

template <class T>
struct Promise;

template <class T>
struct TaskAwaiter : std::suspend_always {
    TaskFrame& frame;
    TaskFrame* callee;
    bool wasRefused;
    bool catches;
    Failure error{};

    bool await_suspend(std::coroutine_handle<> /*caller*/) { return frame.Call(callee, wasRefused, catches, error); }
    T await_resume() const {
        if (error) error.Throw();
        if (callee->failure) callee->failure.Throw();
        if constexpr (!std::is_void_v<T>) return std::move(*static_cast<Promise<T>*>(callee)->value);
    }
};

template <class T>
struct PromiseBase : TaskFrame {
    std::optional<ValueOf<T>> value;

    Task<T> get_return_object() { return Task<T>(this); }
    static Task<T> get_return_object_on_allocation_failure() { return Task<T>(nullptr); }
    StartAwaiter initial_suspend() noexcept { return {{}, *this}; }
    EndAwaiter final_suspend() noexcept { return {{}, *this}; }
    void unhandled_exception() noexcept { failure = Failure(std::current_exception()); }

    // Only these can be awaited: an awaiter from elsewhere would resume the frame outside its job.
    template <bool kThrows = kHasExceptions>
    JobsAwaiter await_transform(JobHandle job) {
        return {{}, *this, {{}, OnFailureFor<kThrows>()}, job};
    }
    template <bool kThrows = kHasExceptions>
    JobsAwaiter await_transform(AllJobs all) {
        return {{}, *this, {all.handles, all.passesFailure ? OnFailureFor<kThrows>() : Awaited::kIgnore}};
    }
    template <bool kThrows = kHasExceptions>
    JobsAwaiter await_transform(ScopedJob& job) {
        return {{}, *this, {{}, OnFailureFor<kThrows>(), &job}, job.Handle()};
    }
    template <bool kThrows = kHasExceptions>
    JobsAwaiter await_transform(ScopedJob&& job) {
        return await_transform<kThrows>(job);
    }
    template <bool kThrows = kHasExceptions>
    JobsAwaiter await_transform(ThreadMove move) {
        return {{}, *this, {{}, OnFailureFor<kThrows>()}, {}, move.routing};
    }
    template <class U, bool kThrows = kHasExceptions>
    TaskAwaiter<U> await_transform(const Task<U>& task) {
        return {{}, *this, task.m_frame, task.m_wasRefused, kThrows};
    }
    FrameAwaiter await_transform(CurrentFrame /*tag*/) { return {{}, *this}; }
    EndAwaiter await_transform(EndTask& end) {
        failure = std::move(end.failure);
        return {{}, *this};
    }
};

template <class T>
struct Promise : PromiseBase<T> {
    template <class U = T>
    void return_value(U&& result) {
        this->value.emplace(std::forward<U>(result));
    }
};

template <>
struct Promise<void> : PromiseBase<void> {
    void return_void() { value.emplace(); }
};

}  // namespace detail
}  // namespace chika::jobs
