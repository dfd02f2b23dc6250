#pragma once

#include <chika/trace/read.hpp>

#include <memory>
#include <string>
#include <string_view>

struct z_stream_s;

namespace chika::trace::detail {

constexpr const char* kReadingWasCancelled = "reading was cancelled";

bool IsCompactCapture(std::string_view firstBytes);

// The text of a stream, a block at a time, unpacked if it is gzipped.
class ByteSource {
public:
    ByteSource(std::istream& stream, const ReadOptions& options);
    ~ByteSource();

    // Empty at the end. Valid until the next call.
    std::string_view NextBlock();
    // What NextBlock gives next.
    std::string_view PeekBlock();
    // Whether the gzip data stopped before its checksum. It is meaningful only after the last block has been read.
    bool WasCutOff() const { return m_insideMember; }

private:
    void ReadInput();
    std::string_view Unpack();

    std::istream& m_stream;
    const ReadOptions& m_options;
    uint64_t m_bytesRead = 0;
    std::string m_input;
    std::string_view m_unused;  // of m_input
    std::unique_ptr<z_stream_s> m_gzip;
    std::string m_unpacked;
    std::string_view m_peeked;
    bool m_insideMember = false;
};

}  // namespace chika::trace::detail
