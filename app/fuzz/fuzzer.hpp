#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace chika::bench {

// Each fuzzer defines this. It catches only the exception that rejects bad input, so any other is reported as a bug.
void Fuzz(std::string_view input);

inline void Require(bool holds, const char* what) {
    if (holds) return;
    std::fprintf(stderr, "does not hold: %s\n", what);
    std::abort();
}

}  // namespace chika::bench

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {  // NOLINT(misc-definitions-in-headers)
    chika::bench::Fuzz({reinterpret_cast<const char*>(data), size});
    return 0;
}
