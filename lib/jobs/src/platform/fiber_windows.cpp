#include "platform/fiber.hpp"
#include "platform/float_modes.hpp"
#include "platform/pages.hpp"

// GCC 12 takes GetCurrentFiber's read at a small offset in the thread's block for one through a null pointer.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic ignored "-Warray-bounds"
#endif

#include <windows.h>

#include <cstdlib>

namespace chika::jobs::platform {

// Windows maps the stack itself, in Start.
void* Fiber::MapStack(size_t /*bytes*/) {
    return MapZeroedPages(kRecordSize);
}

void Fiber::UnmapStack(void* record, size_t /*bytes*/) {
    UnmapPages(record, kRecordSize);
}

bool Fiber::Start(void* record, size_t bytes, void (*entry)(void*)) {
    m_entry = entry;
    m_record = record;
    m_handle = CreateFiberEx(0, bytes, 0, Enter, this);
    return m_handle != nullptr;
}

void Fiber::Stop() {
    DeleteFiber(m_handle);
}

void Fiber::ShowToLeakChecker(StackBounds /*stack*/) {}

void Fiber::Enter(void* self) {
    Fiber& fiber = *static_cast<Fiber*>(self);
    fiber.m_exceptions.Arrive();
    fiber.m_bounds = ThreadStackBounds();
    fiber.m_entry(fiber.m_record);
    std::abort();
}

void Fiber::Switch(Fiber& from, Fiber& to) noexcept {
    const bool converts = from.m_entry == nullptr && IsThreadAFiber() == FALSE;
    if (from.m_entry == nullptr) from.m_handle = converts ? ConvertThreadToFiber(nullptr) : GetCurrentFiber();
    if (from.m_handle == nullptr) std::abort();
    from.m_exceptions.Leave(to.m_exceptions);
    // Not left to FIBER_FLAG_FLOAT_SWITCH, which the program's own fiber may lack.
    const FloatModes modes = FloatModes::Read();
    // Windows saves the registers outside the stack, where a garbage collector that scans parked stacks would miss
    // them.
    CONTEXT registers;
    RtlCaptureContext(&registers);
    SwitchToFiber(to.m_handle);
    from.m_exceptions.Arrive();
    modes.Install();
    // The program's own thread is left as it was found.
    if (converts) ConvertFiberToThread();
}

}  // namespace chika::jobs::platform
