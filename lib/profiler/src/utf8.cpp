#include <chika/profiler/detail/utf8.hpp>

#include <cstdint>

namespace chika::profiler::detail {
namespace {

// The size of the multi-byte UTF-8 character that `text` starts with, or 0 if it is malformed.
size_t MultiByteSize(std::string_view text) {
    const auto lead = static_cast<unsigned char>(text[0]);
    const size_t size = lead >= 0xf8 ? 0 : lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : lead >= 0xc0 ? 2 : 0;
    if (size == 0 || size > text.size()) return 0;
    uint32_t code = lead & (0x7fU >> size);
    for (const char byte : text.substr(1, size - 1)) {
        if ((byte & 0xc0) != 0x80) return 0;
        code = code << 6 | (byte & 0x3fU);
    }
    constexpr uint32_t kLeastForSize[] = {0, 0, 0x80, 0x800, 0x10000};
    const bool surrogate = code >= 0xd800 && code < 0xe000;
    return code < kLeastForSize[size] || code > 0x10ffff || surrogate ? 0 : size;
}

}  // namespace

std::string ValidUtf8(std::string_view text) {
    std::string valid;
    while (!text.empty()) {
        const size_t size = static_cast<unsigned char>(text[0]) < 0x80 ? 1 : MultiByteSize(text);
        valid += size == 0 ? "\xef\xbf\xbd" : text.substr(0, size);
        text.remove_prefix(size == 0 ? 1 : size);
    }
    return valid;
}

}  // namespace chika::profiler::detail
