// A std::function is a job with every standard library, although Microsoft's is too large for a slot.
#include "support.hpp"

#include <array>
#include <memory>

namespace chika::jobs::test {
struct AsOnWindows {};
}  // namespace chika::jobs::test

// A std::function of 64 bytes. It counts its calls, and its copies hold the count alive.
template <class... Arguments>
class std::function<chika::jobs::test::AsOnWindows(Arguments...)> {
public:
    explicit function(std::shared_ptr<std::atomic<int>> calls) : m_calls(std::move(calls)) {}

    chika::jobs::test::AsOnWindows operator()(Arguments... /*arguments*/) const {
        ++*m_calls;
        return {};
    }

private:
    std::shared_ptr<std::atomic<int>> m_calls;
    [[maybe_unused]] std::array<std::byte, 48> m_rest{};
};

namespace chika::jobs::test {
namespace {

static_assert(sizeof(std::function<AsOnWindows()>) == 64);

TEST_P(Jobs, AStdFunctionOf64BytesIsAJobOrTheBodyOfALoop) {
    const auto calls = std::make_shared<std::atomic<int>>(0);
    {
        const std::function<AsOnWindows()> job(calls);
        Finish(jobs.Schedule("Copied", job));
        Finish(jobs.Schedule("Moved", std::function<AsOnWindows()>(calls)));
        Finish(ParallelFor(jobs, 5, 1, "Loop", std::function<AsOnWindows(ParallelForRange)>(calls)));
    }
    EXPECT_EQ(*calls, 7);
    EXPECT_EQ(calls.use_count(), 1);
}

TEST_P(Jobs, ThisLibrarysOwnStdFunctionIsAJob) {
    int calls = 0;
    Finish(jobs.Schedule("Function", std::function<void()>([&] { ++calls; })));
    EXPECT_EQ(calls, 1);
}

}  // namespace
}  // namespace chika::jobs::test
