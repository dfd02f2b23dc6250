#pragma once

#include <chika/profiler/detail/capture_index.hpp>

#include <istream>
#include <mutex>

namespace chika::profiler::detail {

// The file that holds an index's blocks. Copies of the index share it.
struct CaptureIndex::File {
    std::mutex mutex;
    std::unique_ptr<std::istream> stream;
};

inline std::string DamageAt(uint64_t offset, const char* problem) {
    return "the capture is damaged at byte " + std::to_string(offset) + ": " + problem;
}

}  // namespace chika::profiler::detail
