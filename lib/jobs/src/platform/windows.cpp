#include "platform/futex.hpp"
#include "platform/pages.hpp"
#include "platform/threads.hpp"

#include <windows.h>

#include <new>

namespace chika::jobs::platform {

void SleepWhileZero(std::atomic<uint32_t>& word, uint32_t limitMicroseconds) {
    uint32_t zero = 0;
    WaitOnAddress(&word, &zero, sizeof zero, limitMicroseconds != 0 ? (limitMicroseconds + 999) / 1000 : INFINITE);
}

void WakeAddress(void* word) {
    WakeByAddressSingle(word);
}

void* MapZeroedPages(size_t bytes) {
    void* pages = VirtualAlloc(nullptr, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
    if (pages == nullptr) throw std::bad_alloc();
    return pages;
}

void UnmapPages(void* pages, size_t /*bytes*/) noexcept {
    VirtualFree(pages, 0, MEM_RELEASE);
}

StackBounds ThreadStackBounds() {
    ULONG_PTR low = 0;
    ULONG_PTR high = 0;
    GetCurrentThreadStackLimits(&low, &high);
    return {low, high};
}

// Only the process's own processor group, so 64 at most.
std::vector<uint32_t> AllowedCpus() {
    DWORD_PTR process = 0;
    DWORD_PTR system = 0;
    GetProcessAffinityMask(GetCurrentProcess(), &process, &system);
    std::vector<uint32_t> cpus;
    for (uint32_t cpu = 0; process != 0; ++cpu, process >>= 1) {
        if ((process & 1) != 0) cpus.push_back(cpu);
    }
    return cpus;
}

void PinThread(uint32_t cpu) {
    SetThreadAffinityMask(GetCurrentThread(), DWORD_PTR{1} << cpu);
}

void NameThread(const std::string& name) {
    // Looked up at run time, because MinGW's headers lack it.
    using Describe = HRESULT(WINAPI*)(HANDLE, PCWSTR);
    const auto address = GetProcAddress(GetModuleHandleW(L"kernel32.dll"), "SetThreadDescription");
    std::wstring wide(name.size() + 1, L'\0');
    MultiByteToWideChar(CP_UTF8, 0, name.c_str(), -1, wide.data(), static_cast<int>(wide.size()));
    if (address != nullptr)
        reinterpret_cast<Describe>(reinterpret_cast<void (*)()>(address))(GetCurrentThread(), wide.c_str());
}

uint32_t CpuQuota() {
    return 0;
}

}  // namespace chika::jobs::platform
