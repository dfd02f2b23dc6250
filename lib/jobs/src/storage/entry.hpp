#pragma once

#include <chika/jobs/job_handle.hpp>

#include <cstdint>

namespace chika::jobs::detail {

// What queues hold: generation:32, is a range:1, index:31. It names a job, or a range of a loop's chunks, and is only a
// hint: whoever takes it must still claim what it names. 0 is no entry.
using Entry = uint64_t;

// How an entry came to the thread that is about to run it.
enum class Taking : uint8_t {
    FromQueue,  // the scheduling loop removed it from a queue
    Stolen,     // the same, as the first of a stolen batch
    Singly,     // the same, but the loop must not run a dependent directly after it
    Late,       // as Singly, for an entry that the thread has chosen although it may be long
    InPlace,    // a wait runs it, and the entry is still in some queue
};

constexpr uint32_t kRangeBit = 1U << 31;
constexpr JobHandle kRefused{UINT32_MAX, 0};

constexpr Entry Pack(JobHandle handle) {
    return uint64_t{handle.generation} << 32 | handle.index;
}
constexpr JobHandle Unpack(Entry entry) {
    return {static_cast<uint32_t>(entry), static_cast<uint32_t>(entry >> 32)};
}
constexpr bool IsRange(Entry entry) {
    return (entry & kRangeBit) != 0;
}

}  // namespace chika::jobs::detail
