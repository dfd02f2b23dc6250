// Calls that block, and so need no handle and copy nothing: the callables stay where they are, and may be of any size.
// Meanwhile the thread runs other jobs, as in Wait. In the callables, CurrentJob is the caller's.
#pragma once

#include <chika/jobs/parallel_for.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <tuple>
#include <type_traits>
#include <utility>

namespace chika::jobs {
namespace detail {

// The items of a loop, which may be run in any ranges, or the callables of a ParallelInvoke, which run one at a time.
struct Work {
    void (*run)(void* data, uint32_t begin, uint32_t end);
    void* data;
    uint32_t count;
    bool isLoop;
};

// With no `result`, it throws as Wait does.
void RunAndWait(JobSystem& jobs, Label label, const Work& work, JobResult<>* result);

// Fork-join's case, in steps, so that the compiler sees the calls. BeginPair is false if it is not that case.
struct PairState {
    alignas(void*) std::byte bytes[224];
};
bool BeginPair(JobSystem& jobs, uint32_t name, PairState& state, void (*runSecond)(void*), void* second) noexcept;
bool TakeSecondBack(PairState& state) noexcept;
void FailPair(PairState& state) noexcept;
void EndPair(PairState& state, JobResult<>* result);

template <class F>
CHIKA_INLINE void CallInPair([[maybe_unused]] PairState& state, F& callable) {
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
    try {
        CallAndDiscard(callable);
    } catch (...) {
        FailPair(state);
    }
#else
    CallAndDiscard(callable);
#endif
}

template <class First, class Second>
CHIKA_INLINE bool TryInvokePair(JobSystem& jobs, JobName name, JobResult<>* result, First& first, Second& second) {
    const auto runSecond = [](void* callable) { CallAndDiscard(*static_cast<Second*>(callable)); };
    void* address = const_cast<std::remove_const_t<Second>*>(std::addressof(second));
    PairState state;
    if (!BeginPair(jobs, name.Id<Second>(), state, runSecond, address)) return false;
    CallInPair(state, first);
    if (TakeSecondBack(state)) CallInPair(state, second);
    EndPair(state, result);
    return true;
}

template <class Tuple, size_t... kIndex>
CHIKA_INLINE void InvokeFirst(JobSystem& jobs, JobName name, Tuple& all, std::index_sequence<kIndex...> /*indices*/,
                              JobOptions options, JobResult<>* result) {
    const auto run = [](void* data, [[maybe_unused]] uint32_t index, uint32_t /*end*/) {
        [[maybe_unused]] Tuple& callables = *static_cast<Tuple*>(data);
        ((index == kIndex ? CallAndDiscard(std::get<kIndex>(callables)) : void()), ...);
    };
    RunAndWait(jobs, LabelFor<Tuple>(name, options), {run, &all, sizeof...(kIndex), false}, result);
}

// The last argument may be the options.
template <class... F>
CHIKA_INLINE void Invoke(JobSystem& jobs, JobName name, JobResult<>* result, F&... arguments) {
    constexpr size_t kCallables = (size_t{0} + ... + (std::is_same_v<std::remove_cv_t<F>, JobOptions> ? 0 : 1));
    if constexpr (kCallables == 2 && sizeof...(F) == 2 && (std::is_object_v<F> && ...)) {
        if (TryInvokePair(jobs, name, result, arguments...)) [[likely]] {
            return;
        }
    }
    std::tuple<F&...> all(arguments...);
    JobOptions options;
    if constexpr (kCallables != sizeof...(F)) options = std::get<kCallables>(all);
    InvokeFirst(jobs, name, all, std::make_index_sequence<kCallables>(), options, result);
}

template <class F>
CHIKA_INLINE void LoopAndWait(JobSystem& jobs, ItemCount count, JobName name, F& body, JobOptions options,
                              JobResult<>* result) {
    static_assert(std::is_invocable_v<F&, ParallelForRange>, "the body takes a ParallelForRange");
    if (count.IsTooLarge()) {
        FailForCount(result);
        return;
    }
    // A function has no address that fits a void*, so it is called through a pointer that does.
    std::conditional_t<std::is_function_v<F>, F*, F&> held = body;
    using Held = std::remove_reference_t<decltype(held)>;
    const auto run = [](void* data, uint32_t begin, uint32_t end) {
        CallAndDiscard(*static_cast<Held*>(data), ParallelForRange{begin, end});
    };
    RunAndWait(jobs, LabelFor<F>(name, options),
               {run, const_cast<std::remove_const_t<Held>*>(std::addressof(held)), count.Clamped(), true}, result);
}

}  // namespace detail

// Calls each callable, side by side, and returns when all have. Then it passes on the first failure, as Wait does.
// A JobOptions may follow them, with its type spelt out.
template <class... F>
CHIKA_INLINE void ParallelInvoke(JobSystem& jobs, JobName name, F&&... callables) {
    detail::Invoke(jobs, name, nullptr, callables...);
}

template <class... F>
CHIKA_INLINE JobResult<> TryParallelInvoke(JobSystem& jobs, JobName name, F&&... callables) {
    JobResult<> result;
    detail::Invoke(jobs, name, &result, callables...);
    return result;
}

// Calls `body(ParallelForRange)` for ranges that cover the count, from several threads at once. It is a ParallelFor
// with kAutoGrain that waits, and runs on the calling thread alone if it is too short to be worth sharing. After a
// failure no more start.
template <class F>
CHIKA_INLINE void ParallelForAndWait(JobSystem& jobs, ItemCount count, JobName name, F&& body,
                                     JobOptions options = {}) {
    detail::LoopAndWait(jobs, count, name, body, options, nullptr);
}

template <class F>
CHIKA_INLINE JobResult<> TryParallelForAndWait(JobSystem& jobs, ItemCount count, JobName name, F&& body,
                                               JobOptions options = {}) {
    JobResult<> result;
    detail::LoopAndWait(jobs, count, name, body, options, &result);
    return result;
}

}  // namespace chika::jobs
