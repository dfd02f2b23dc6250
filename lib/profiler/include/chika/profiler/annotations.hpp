// What a program may add to its trace. Outside a capture each costs a call and a test.
#pragma once

#include <chika/profiler/detail/can_record.hpp>

#include <cstdint>
#include <string_view>

namespace chika::profiler::detail {

void RecordPlot(std::string_view name, double value) noexcept;
void RecordNote(std::string_view text) noexcept;
void RecordAccess(bool writes, std::string_view name) noexcept;
void RecordAccess(bool writes, std::string_view name, uint64_t begin, uint64_t end) noexcept;

}  // namespace chika::profiler::detail

#ifdef CHIKA_PROFILER_OFF
#define CHIKA_DETAIL_RECORD(call) CHIKA_DETAIL_DISCARD(::chika::profiler::detail::call)
#else
#define CHIKA_DETAIL_RECORD(call) ::chika::profiler::detail::call
#endif

// A number over time, such as the count of enemies. NaN and the infinities are left out.
#define CHIKA_PLOT(name, value) CHIKA_DETAIL_RECORD(RecordPlot(name, static_cast<double>(value)))

// A text on the running job or scope, such as which asset it loads. It is cut at 256 bytes.
#define CHIKA_NOTE(text) CHIKA_DETAIL_RECORD(RecordNote(text))

// (name) or (name, begin, end): the code here uses that data, or its items from `begin` up to `end`. The analysis finds
// races between these.
#define CHIKA_READS(...) CHIKA_DETAIL_RECORD(RecordAccess(false, __VA_ARGS__))
#define CHIKA_WRITES(...) CHIKA_DETAIL_RECORD(RecordAccess(true, __VA_ARGS__))
