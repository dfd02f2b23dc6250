// The machinery of Task. A started task and those that it awaits form a strand: one job, with a child job for each time
// that it resumes. That job owns the frames, so they are destroyed however it ends.
#pragma once

#include <chika/jobs/job_system.hpp>
#include <chika/jobs/scoped_job.hpp>

#include <coroutine>
#include <exception>
#include <optional>
#include <type_traits>
#include <utility>
#include <variant>

namespace chika::jobs {

template <class T>
class Task;

namespace detail {

// Frames hand over to each other through a loop, because symmetric transfer needs a tail call that -O0 does not make.
struct Driver {
    std::coroutine_handle<> next;
    std::exception_ptr failure{};
};

struct Strand {
    JobSystem* jobs;
    uint32_t name;
    JobTarget target;
    JobHandle root{};
    Driver* driver = nullptr;

    // Runs until the strand suspends or ends, and rethrows if it fails.
    void Drive(std::coroutine_handle<> frame);
    // Schedules the resumption. False if it was refused.
    bool ResumeAfter(Prerequisites awaited, std::coroutine_handle<> frame, JobTarget where);
    // Waits for all, and then throws the first one's exception, if any.
    void Collect(Prerequisites awaited) const;
};

struct ThreadMove {
    JobTarget target;
};
struct AllJobs {
    Prerequisites handles;
    bool rethrows = true;
};
struct CurrentStrand {};

template <class T>
using ValueOf = std::conditional_t<std::is_void_v<T>, std::monostate, T>;

template <class T>
struct TaskResult {
    std::optional<ValueOf<T>> value;
    std::exception_ptr error;

    T Take() {
        if (error) std::rethrow_exception(error);
        if (!value) throw JobCancelledError();
        if constexpr (!std::is_void_v<T>) return std::move(*value);
    }
};

struct JobsAwaiter {
    Strand& strand;
    JobHandle single;
    std::optional<AllJobs> several;

    [[nodiscard]] Prerequisites Handles() const { return several ? several->handles : Prerequisites(&single, 1); }
    [[nodiscard]] bool await_ready() const {
        for (const JobHandle handle : Handles()) {
            if (!strand.jobs->IsComplete(handle)) return false;
        }
        return true;
    }
    // After a refusal it goes straight on, and Collect waits as ordinary code would.
    [[nodiscard]] bool await_suspend(std::coroutine_handle<> frame) const {
        return strand.ResumeAfter(Handles(), frame, strand.target);
    }
    void await_resume() const {
        if (!several || several->rethrows) strand.Collect(Handles());
    }
};

struct ScopedJobAwaiter : JobsAwaiter {
    ScopedJob& job;

    void await_resume() const { job.Wait(); }
};

struct ThreadMoveAwaiter : std::suspend_always {
    Strand& strand;
    JobTarget target;

    void await_suspend(std::coroutine_handle<> frame) const {
        if (strand.ResumeAfter({}, frame, target)) return;
        if (strand.jobs->IsCancellationRequested()) throw JobCancelledError();
        throw JobRefusedError();
    }
};

struct StrandAwaiter : std::suspend_never {
    Strand& strand;

    [[nodiscard]] Strand& await_resume() const { return strand; }
};

template <class T>
struct Promise;

template <class T>
struct TaskAwaiter : std::suspend_always {
    Strand& strand;
    std::coroutine_handle<Promise<T>> callee;

    void await_suspend(std::coroutine_handle<> caller) const {
        if (!callee || callee.done()) throw JobUsageError("a Task can be awaited only once");
        callee.promise().strand = &strand;
        callee.promise().caller = caller;
        strand.driver->next = callee;
    }
    T await_resume() const { return callee.promise().result.Take(); }
};

struct FinalAwaiter : std::suspend_always {
    template <class T>
    void await_suspend(std::coroutine_handle<Promise<T>> frame) const noexcept {
        Promise<T>& promise = frame.promise();
        promise.strand->driver->next = promise.caller;
        if (!promise.caller) promise.strand->driver->failure = promise.result.error;
    }
};

template <class T>
struct PromiseBase {
    Strand* strand = nullptr;
    std::coroutine_handle<> caller;
    TaskResult<T> result;

    Task<T> get_return_object() {
        return Task<T>(std::coroutine_handle<Promise<T>>::from_promise(static_cast<Promise<T>&>(*this)));
    }
    std::suspend_always initial_suspend() noexcept { return {}; }
    FinalAwaiter final_suspend() noexcept { return {}; }
    void unhandled_exception() noexcept { result.error = std::current_exception(); }

    // Only these can be awaited: an awaiter from elsewhere would resume the frame outside its job.
    JobsAwaiter await_transform(JobHandle job) { return {*strand, job, std::nullopt}; }
    JobsAwaiter await_transform(AllJobs jobs) { return {*strand, {}, jobs}; }
    ScopedJobAwaiter await_transform(ScopedJob& job) { return {{*strand, job.Handle(), std::nullopt}, job}; }
    ScopedJobAwaiter await_transform(ScopedJob&& job) { return await_transform(job); }
    ThreadMoveAwaiter await_transform(ThreadMove move) { return {{}, *strand, move.target}; }
    StrandAwaiter await_transform(CurrentStrand /*tag*/) { return {{}, *strand}; }
    template <class U>
    TaskAwaiter<U> await_transform(const Task<U>& task) {
        return {{}, *strand, task.m_frame};
    }
};

template <class T>
struct Promise : PromiseBase<T> {
    template <class U = T>
    void return_value(U&& value) {
        this->result.value.emplace(std::forward<U>(value));
    }
};

template <>
struct Promise<void> : PromiseBase<void> {
    void return_void() { result.value.emplace(); }
};

}  // namespace detail
}  // namespace chika::jobs
