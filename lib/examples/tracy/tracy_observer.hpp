// Shows jobs as zones in Tracy. Give it to JobSystemCreateInfo::observer.
#pragma once

#include <chika/jobs/job_observer.hpp>

#include <tracy/TracyC.h>

#include <vector>

namespace example {

// Tracy wants each thread's zones to nest, so a job that parks ends its zone, and begins another when it goes on. Both
// carry the job's slot as their value. A zone that the job opens itself must not span a Wait.
class TracyObserver : public chika::jobs::JobObserver {
public:
    void OnJobBegin(const chika::jobs::ObservedJob& job) override { Open(job, ""); }
    void OnJobEnd(const chika::jobs::ObservedJob& /*job*/) override { Close(""); }
    void OnPark(const chika::jobs::ObservedJob& /*job*/) override { Close("parks"); }
    void OnResume(const chika::jobs::ObservedJob& job) override { Open(job, "resumes"); }

private:
#ifdef TRACY_ENABLE
    static std::vector<TracyCZoneCtx>& OpenZones() {
        thread_local std::vector<TracyCZoneCtx> zones;
        return zones;
    }

    static void Open(const chika::jobs::ObservedJob& job, std::string_view note) {
        // A location for each name, so that Tracy's statistics tell the jobs apart.
        const uint64_t location = ___tracy_alloc_srcloc(0, "", 0, job.name.data(), job.name.size(), 0);
        const TracyCZoneCtx zone = OpenZones().emplace_back(___tracy_emit_zone_begin_alloc(location, 1));
        TracyCZoneValue(zone, job.handle.index);
        if (!note.empty()) TracyCZoneText(zone, note.data(), note.size());
    }

    static void Close(std::string_view note) {
        if (!note.empty()) TracyCZoneText(OpenZones().back(), note.data(), note.size());
        TracyCZoneEnd(OpenZones().back());
        OpenZones().pop_back();
    }
#else
    // Tracy is compiled out unless TRACY_ENABLE is defined, and then lacks the functions above.
    static void Open(const chika::jobs::ObservedJob& /*job*/, std::string_view /*note*/) {}
    static void Close(std::string_view /*note*/) {}
#endif
};

}  // namespace example
