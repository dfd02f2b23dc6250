#pragma once

#include <chika/trace/trace.hpp>

#include <string_view>
#include <unordered_map>

namespace chika::trace::detail {

// Gives the file's names, threads and jobs their indices in the trace, adding each as it is first met.
class Catalog {
public:
    explicit Catalog(Trace& trace);

    NameIndex NameOf(std::string_view text);
    ThreadIndex ThreadOf(std::string_view pid, std::string_view tid);
    JobIndex JobOf(uint32_t number);
    LockIndex LockOf(uint32_t number, NameIndex name);
    uint32_t PlaceOf(std::string_view file, uint32_t line);

    void NameProcess(std::string_view pid, std::string_view name);
    // Names the threads that the file does not, and tells those of different processes apart.
    void CompleteThreadNames();

private:
    struct TextHash {
        using is_transparent = void;
        size_t operator()(std::string_view text) const { return std::hash<std::string_view>{}(text); }
    };
    using TextMap = std::unordered_map<std::string, uint32_t, TextHash, std::equal_to<>>;

    struct ThreadIds {
        std::string pid;
        std::string tid;
    };

    Trace& m_trace;
    TextMap m_names;
    TextMap m_threads;
    TextMap m_processNames;
    TextMap m_places;
    std::vector<ThreadIds> m_threadIds;
    std::string m_threadKey;
    std::unordered_map<uint32_t, JobIndex> m_jobs;
    std::unordered_map<uint32_t, LockIndex> m_locks;
};

}  // namespace chika::trace::detail
