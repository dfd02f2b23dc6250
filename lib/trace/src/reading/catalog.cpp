#include "reading/catalog.hpp"

#include <chika/profiler/detail/utf8.hpp>

namespace chika::trace::detail {

using profiler::detail::ValidUtf8;

Catalog::Catalog(Trace& trace) : m_trace(trace), m_names{{"", 0}, {trace.names[0], 0}} {}

NameIndex Catalog::NameOf(std::string_view text) {
    if (const auto known = m_names.find(text); known != m_names.end()) return known->second;
    const auto index = static_cast<NameIndex>(m_trace.names.size());
    m_trace.names.push_back(ValidUtf8(text));
    m_names.emplace(text, index);
    return index;
}

ThreadIndex Catalog::ThreadOf(std::string_view pid, std::string_view tid) {
    m_threadKey.assign(pid).append(1, '\n').append(tid);
    if (const auto known = m_threads.find(m_threadKey); known != m_threads.end()) return known->second;
    const auto index = static_cast<ThreadIndex>(m_trace.threads.size());
    if (index == 100'000) throw TraceError("the trace has more threads than the limit of 100,000");
    m_trace.threads.emplace_back().id = index;
    m_threadIds.push_back({std::string(pid), std::string(tid)});
    m_threads.emplace(m_threadKey, index);
    return index;
}

JobIndex Catalog::JobOf(uint32_t number) {
    const auto [place, isNew] = m_jobs.try_emplace(number, static_cast<JobIndex>(m_trace.jobs.size()));
    if (isNew) m_trace.jobs.push_back({.number = number});
    return place->second;
}

LockIndex Catalog::LockOf(uint32_t number, NameIndex name) {
    const auto [place, isNew] = m_locks.try_emplace(number, static_cast<LockIndex>(m_trace.locks.size()));
    if (isNew) m_trace.locks.push_back(name);
    return place->second;
}

uint32_t Catalog::PlaceOf(std::string_view file, uint32_t line) {
    const auto [place, isNew] = m_places.try_emplace(std::to_string(line).append(":").append(file),
                                                     static_cast<uint32_t>(m_trace.places.size()));
    if (isNew) m_trace.places.push_back({ValidUtf8(file), line});
    return place->second;
}

void Catalog::NameProcess(std::string_view pid, std::string_view name) {
    if (!name.empty()) m_processNames[std::string(pid)] = NameOf(name);
}

void Catalog::CompleteThreadNames() {
    const bool oneProcess = std::all_of(m_threadIds.begin(), m_threadIds.end(),
                                        [&](const ThreadIds& ids) { return ids.pid == m_threadIds[0].pid; });
    for (ThreadIndex index = 0; index < m_threadIds.size(); ++index) {
        const auto& [pid, tid] = m_threadIds[index];
        std::string& name = m_trace.threads[index].name;
        if (name.empty()) name = tid.empty() ? "Thread" : "Thread " + tid;
        if (!oneProcess) {
            const auto process = m_processNames.find(pid);
            name.append(" (").append(process == m_processNames.end() ? "process" : m_trace.names[process->second]);
            name.append(" ").append(pid).append(")");
        }
        name = ValidUtf8(name);
    }
}

}  // namespace chika::trace::detail
