// What the encoder and the decoder agree on.
#pragma once

#include <chika/profiler/detail/compact_format.hpp>

namespace chika::profiler::detail {

constexpr uint64_t kCompactVersion = 1;

// A record's first byte. One below these is an event of that EventKind.
enum class RecordType : uint8_t { Text = 0x80, Thread, Select, Progress, Totals, End };

// In the low bits of an event's first number: which of its fields follow. The others are as predicted.
enum EventField : uint8_t { kJobFollows = 1, kNameFollows = 2, kValueFollows = 4 };
constexpr int kEventFieldBits = 3;

// Its value is a job too, and mostly one near the event's own.
constexpr bool HasJobAsValue(EventKind kind) {
    return kind == EventKind::Dependency || kind == EventKind::Parent;
}

// A difference of either sign as a small number: 0, -1, 1, -2 become 0, 1, 2, 3.
template <class Unsigned>
constexpr Unsigned FoldSign(Unsigned difference) {
    return static_cast<Unsigned>(difference << 1) ^ (Unsigned{0} - (difference >> (sizeof(Unsigned) * 8 - 1)));
}

template <class Unsigned>
constexpr Unsigned UnfoldSign(Unsigned folded) {
    return folded >> 1 ^ (Unsigned{0} - (folded & 1));
}

}  // namespace chika::profiler::detail
