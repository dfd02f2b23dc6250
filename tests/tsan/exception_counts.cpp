// An exception that threads share is freed by the last to let go, and libstdc++ counts them in code that
// ThreadSanitizer cannot see. The linker sends both ways of letting go through a lock, which shows it that same order.
#include <mutex>

namespace {

// Recursive, since an exception may hold another.
std::recursive_mutex g_lettingGo;

}  // namespace

extern "C" {

void __real___cxa_end_catch();
void __wrap___cxa_end_catch() {
    const std::lock_guard lock(g_lettingGo);
    __real___cxa_end_catch();
}

// std::exception_ptr::_M_release
void __real__ZNSt15__exception_ptr13exception_ptr10_M_releaseEv(void* pointer);
void __wrap__ZNSt15__exception_ptr13exception_ptr10_M_releaseEv(void* pointer) {
    const std::lock_guard lock(g_lettingGo);
    __real__ZNSt15__exception_ptr13exception_ptr10_M_releaseEv(pointer);
}
}
