#include "this_thread.hpp"

#include <windows.h>

namespace chika::jobs::test {

std::string ThisThreadsName() {
    using Describe = HRESULT(WINAPI*)(HANDLE, PWSTR*);
    const auto address = GetProcAddress(GetModuleHandleW(L"kernel32.dll"), "GetThreadDescription");
    PWSTR wide = nullptr;
    if (FAILED(reinterpret_cast<Describe>(reinterpret_cast<void (*)()>(address))(GetCurrentThread(), &wide))) return {};
    char name[64] = {};
    WideCharToMultiByte(CP_UTF8, 0, wide, -1, name, sizeof name, nullptr, nullptr);
    LocalFree(wide);
    return name;
}

std::vector<uint32_t> ThisThreadsCpus() {
    GROUP_AFFINITY affinity{};
    GetThreadGroupAffinity(GetCurrentThread(), &affinity);
    std::vector<uint32_t> cpus;
    for (uint32_t cpu = 0; affinity.Mask != 0; ++cpu, affinity.Mask >>= 1) {
        if ((affinity.Mask & 1) != 0) cpus.push_back(cpu);
    }
    return cpus;
}

}  // namespace chika::jobs::test
