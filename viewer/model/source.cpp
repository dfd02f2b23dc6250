#include "model/source.hpp"

#include <fstream>

#include "model/text.hpp"

namespace chika::viewer {
namespace {

// A trace can name any path. Reading a device, a pipe or a huge file could take for ever.
bool CouldBeSource(const std::filesystem::path& path) {
    constexpr uintmax_t kLargestSourceBytes = 16 << 20;
    std::error_code unknown;
    if (!std::filesystem::is_regular_file(path, unknown)) return false;
    const uintmax_t size = std::filesystem::file_size(path, unknown);
    return size > 0 && size <= kLargestSourceBytes;
}

}  // namespace

SourceExcerpt ReadSourceAround(const SourceLine& place) {
    constexpr uint32_t kLinesOnEachSide = 3;
    SourceExcerpt excerpt{place, std::max(place.line, kLinesOnEachSide + 1) - kLinesOnEachSide};
    const std::filesystem::path path = CouldBeSource(place.file) ? place.file : place.traceFolder / place.file;
    if (place.line == 0 || !CouldBeSource(path)) return excerpt;

    std::ifstream file(path, std::ios::binary);
    size_t indentation = std::string::npos;
    uint64_t number = 0;
    for (std::string line; number < uint64_t{place.line} + kLinesOnEachSide && std::getline(file, line);) {
        if (++number < excerpt.firstLine) continue;
        std::string spaced;
        for (const char character : line) {
            if (character != '\r') spaced.append(character == '\t' ? 4 : 1, character == '\t' ? ' ' : character);
        }
        indentation = std::min(indentation, spaced.find_first_not_of(' '));
        excerpt.lines.push_back(LabelFor(spaced));
    }
    if (number < place.line) excerpt.lines.clear();
    for (std::string& line : excerpt.lines) line.erase(0, indentation);
    return excerpt;
}

}  // namespace chika::viewer
