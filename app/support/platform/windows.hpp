// Helpers for the Windows sources. utf8.manifest makes the narrow-string Windows functions use UTF-8.
#pragma once

#define WIN32_LEAN_AND_MEAN
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>

#include <memory>
#include <system_error>

namespace chika::bench {

struct HandleCloser {
    void operator()(HANDLE handle) const { CloseHandle(handle); }
};
using OwnedHandle = std::unique_ptr<void, HandleCloser>;

[[noreturn]] inline void ThrowLastError(const char* call) {
    throw std::system_error(static_cast<int>(GetLastError()), std::system_category(), call);
}

inline double CpuTimeNs(HANDLE process) {
    FILETIME created{}, ended{}, kernel{}, user{};
    GetProcessTimes(process, &created, &ended, &kernel, &user);
    const auto nanoseconds = [](FILETIME time) { return 100 * (0x1p32 * time.dwHighDateTime + time.dwLowDateTime); };
    return nanoseconds(kernel) + nanoseconds(user);
}

}  // namespace chika::bench
