// Must fail to compile, with a message that says what to do.
#include <chika/jobs.hpp>

#include <array>

chika::jobs::JobHandle ScheduleTooMuch(chika::jobs::JobSystem& jobs) {
    const std::array<char, CHIKA_CAPTURE_SIZE> data{};
    return jobs.Schedule("Large", [data] { static_cast<void>(data); });
}
