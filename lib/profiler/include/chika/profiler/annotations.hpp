// Macros with which a program adds its own information to a trace. While no capture is running, each costs little more
// than a function call.
#pragma once

#include <chika/profiler/scope.hpp>

#include <cstdint>
#include <string_view>

namespace chika::profiler::detail {

void RecordPlot(std::string_view name, double value) noexcept;
void RecordNote(std::string_view text) noexcept;
void RecordAccess(bool writes, std::string_view name) noexcept;
void RecordAccess(bool writes, std::string_view name, uint64_t begin, uint64_t end) noexcept;
void RecordHandOver(std::string_view name, uint64_t number) noexcept;

class Await {
public:
    Await(std::string_view name, uint64_t number) noexcept;
    ~Await();
    Await(const Await&) = delete;
    Await& operator=(const Await&) = delete;

private:
    uint64_t m_number;
    uint32_t m_name = 0;
    bool m_isOpen = false;
};

}  // namespace chika::profiler::detail

#ifdef CHIKA_PROFILER_OFF
#define CHIKA_DETAIL_RECORD(call) CHIKA_DETAIL_DISCARD(::chika::profiler::detail::call)
#else
#define CHIKA_DETAIL_RECORD(call) ::chika::profiler::detail::call
#endif

// Records one point of a value that changes over time, such as the number of enemies. NaN and infinities are ignored.
#define CHIKA_PLOT(name, value) CHIKA_DETAIL_RECORD(RecordPlot(name, static_cast<double>(value)))

// Attaches a text to the running job or scope, such as the name of the asset that it loads. The text is truncated to
// 256 bytes.
#define CHIKA_NOTE(text) CHIKA_DETAIL_RECORD(RecordNote(text))

// These declare that the code here reads or writes some data, so that the analysis can find data races. The arguments
// are (name) for all of the data, or (name, begin, end) for the items in the range [begin, end).
#define CHIKA_READS(...) CHIKA_DETAIL_RECORD(RecordAccess(false, __VA_ARGS__))
#define CHIKA_WRITES(...) CHIKA_DETAIL_RECORD(RecordAccess(true, __VA_ARGS__))

// These two tell the tools about a hand-over between threads that the program does by its own means, such as a
// condition variable. Put CHIKA_SIGNAL just before item `number` of `name` is handed over. Put CHIKA_AWAIT at the start
// of a block that waits for that item: what follows the block comes after the signal.
#define CHIKA_SIGNAL(name, number) CHIKA_DETAIL_RECORD(RecordHandOver(name, static_cast<uint64_t>(number)))
#ifdef CHIKA_PROFILER_OFF
#define CHIKA_AWAIT(name, number) CHIKA_SIGNAL(name, number)
#else
#define CHIKA_AWAIT(name, number)                                                           \
    const ::chika::profiler::detail::Await CHIKA_DETAIL_JOIN(chikaAwait, __COUNTER__)(name, \
                                                                                      static_cast<uint64_t>(number))
#endif
