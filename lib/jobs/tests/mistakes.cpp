// Calls that must not compile. CHIKA_MISTAKE chooses the one to make.
#include <chika/jobs.hpp>
#include <chika/jobs/task.hpp>

#include <array>

namespace chika::jobs::test {

enum class Mistake { None, LargeCapture, TaskAsJob, TaskAsPart };
constexpr Mistake kMistake = Mistake::CHIKA_MISTAKE;

template <Mistake kWhich>
using ResultFor = std::conditional_t<kMistake == kWhich, Task<>, int>;

JobHandle ScheduleCapture(JobSystem& jobs) {
    return jobs.Schedule(
        "Large", [bytes = std::array < char, kMistake == Mistake::LargeCapture ? 49 : 48 > {}] { return bytes[0]; });
}

JobHandle ScheduleResult(JobSystem& jobs) {
    ParallelForAndWait(jobs, 2, "Part", [](ParallelForRange) { return ResultFor<Mistake::TaskAsPart>(); });
    return jobs.Schedule("Job", [] { return ResultFor<Mistake::TaskAsJob>(); });
}

}  // namespace chika::jobs::test
