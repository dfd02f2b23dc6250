// What a job system must know about Windows' loader. Elsewhere a module's static objects are destroyed while the
// process's other threads can still run and end, so a static job system can always shut down in its destructor.
#pragma once

namespace chika::jobs::platform {

// Windows destroys the static objects of a DLL under a lock that every thread needs in order to end. A destructor that
// joined the workers there would hang. So a running system holds a reference to its DLL, which keeps that loaded.
class ModuleReference {
public:
    // Refers to the module that `address` lies in, if there is one.
    explicit ModuleReference(const void* address);
    ModuleReference(const ModuleReference&) = delete;
    ModuleReference& operator=(const ModuleReference&) = delete;
#ifdef _WIN32
    ~ModuleReference();

private:
    void* m_module = nullptr;
#endif
};

// Whether the process is ending and all of its other threads have been killed. That is when Windows destroys the
// static objects of the DLLs that are still loaded.
bool HaveOtherThreadsBeenKilled();

#ifndef _WIN32
inline ModuleReference::ModuleReference(const void* /*address*/) {}

inline bool HaveOtherThreadsBeenKilled() {
    return false;
}
#endif

}  // namespace chika::jobs::platform
