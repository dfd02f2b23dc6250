#pragma once

#include <cstdint>

#ifdef _MSC_VER
#include <float.h>
#endif

namespace chika::jobs::platform {

// Rounding, flush-to-zero and the masks of traps. fegetenv would cost as much as ten jobs.
class FloatModes {
public:
#ifdef _MSC_VER
    static FloatModes Read() {
        FloatModes modes;
        _controlfp_s(&modes.m_control, 0, 0);
        return modes;
    }
    void Install() const {
        unsigned int now = 0;
        _controlfp_s(&now, m_control, _MCW_DN | _MCW_EM | _MCW_RC);
    }

private:
    unsigned int m_control = 0;
#elif defined(__x86_64__)
    static FloatModes Read() {
        FloatModes modes;
        asm volatile("stmxcsr %0\n\tfnstcw %1" : "=m"(modes.m_sse), "=m"(modes.m_x87));
        return modes;
    }
    void Install() const { asm volatile("ldmxcsr %0\n\tfldcw %1" : : "m"(m_sse), "m"(m_x87)); }

private:
    uint32_t m_sse = 0;
    uint16_t m_x87 = 0;
#elif defined(__aarch64__)
    static FloatModes Read() {
        FloatModes modes;
        asm volatile("mrs %0, fpcr" : "=r"(modes.m_control));
        return modes;
    }
    void Install() const { asm volatile("msr fpcr, %0" : : "r"(m_control)); }

private:
    uint64_t m_control = 0;
#else
#error "chika::jobs runs on x86-64 and on 64-bit Arm"
#endif
};

}  // namespace chika::jobs::platform
