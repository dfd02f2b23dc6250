#pragma once

#include <cstdint>
#include <type_traits>

namespace chika::jobs {

// A parameter that takes a number of any type without wrapping it round to 32 bits.
class ItemCount {
public:
    constexpr ItemCount() = default;
    template <class T>
        requires std::is_convertible_v<const T&, uint32_t>
    constexpr ItemCount(const T& number) {
        // The plus turns an enumerator or an atomic into a plain number.
        if constexpr (requires { requires std::is_arithmetic_v<decltype(+number)>; }) {
            Set(+number);
        } else {
            m_value = number;
        }
    }

    // 0 for a negative number, and 2^32 - 1 for one that does not fit.
    [[nodiscard]] constexpr uint32_t Clamped() const { return m_value; }
    [[nodiscard]] constexpr bool IsNegative() const { return m_isNegative; }
    [[nodiscard]] constexpr bool IsTooLarge() const { return m_isTooLarge; }

private:
    template <class Number>
    constexpr void Set(Number number) {
        using Wide = std::common_type_t<Number, std::conditional_t<std::is_integral_v<Number>, uint64_t, double>>;
        if constexpr (std::is_signed_v<Number>) m_isNegative = number < 0;
        if (m_isNegative) return;
        m_isTooLarge = !(static_cast<Wide>(number) <= static_cast<Wide>(UINT32_MAX));
        m_value = m_isTooLarge ? UINT32_MAX : static_cast<uint32_t>(number);
    }

    uint32_t m_value = 0;
    bool m_isNegative = false;
    bool m_isTooLarge = false;
};

}  // namespace chika::jobs
