#include "reading/unicode_escape.hpp"

namespace chika::trace::detail {

void AppendUtf16Unit(std::string& text, uint32_t unit) {
    const auto fromEnd = [&](size_t back) { return static_cast<unsigned char>(text[text.size() - back]); };
    const bool followsFirstHalf = text.size() >= 3 && fromEnd(3) == 0xed && (fromEnd(2) & 0xf0) == 0xa0;
    uint32_t code = unit;
    if (unit >= 0xdc00 && unit < 0xe000 && followsFirstHalf) {
        code = 0x10000 + ((fromEnd(2) & 0x0fU) << 16 | (fromEnd(1) & 0x3fU) << 10 | (unit & 0x3ff));
        text.resize(text.size() - 3);
    }
    constexpr uint32_t kLeads[] = {0x00, 0xc0, 0xe0, 0xf0};
    const int following = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    text += static_cast<char>(kLeads[following] | code >> 6 * following);
    for (int place = following - 1; place >= 0; --place) text += static_cast<char>(0x80 | (code >> 6 * place & 0x3f));
}

}  // namespace chika::trace::detail
