#include "reading/byte_source.hpp"

#include <chika/profiler/detail/compact_encoder.hpp>

#define ZLIB_CONST
#include <zlib.h>

#include <istream>

namespace chika::trace::detail {
namespace {

constexpr size_t kBlockSize = size_t{1} << 16;

}  // namespace

// It compares only up to the line end, so that a file whose line ends were converted gets its own message.
bool IsCompactCapture(std::string_view firstBytes) {
    using profiler::detail::kCompactSignature;
    const std::string_view start = firstBytes.substr(0, kCompactSignature.find('\r'));
    return !start.empty() && kCompactSignature.starts_with(start);
}

ByteSource::ByteSource(std::istream& stream, const ReadOptions& options)
    : m_stream(stream), m_options(options), m_input(kBlockSize, '\0') {
    ReadInput();
    if (!m_unused.starts_with("\x1f\x8b")) return;
    m_unpacked.resize(kBlockSize);
    m_gzip = std::make_unique<z_stream>();
    constexpr int kGzipWindow = MAX_WBITS + 16;
    if (inflateInit2(m_gzip.get(), kGzipWindow) != Z_OK) throw std::bad_alloc();
}

ByteSource::~ByteSource() {
    if (m_gzip) inflateEnd(m_gzip.get());
}

std::string_view ByteSource::PeekBlock() {
    return m_peeked = NextBlock();
}

std::string_view ByteSource::NextBlock() {
    if (!m_peeked.empty()) return std::exchange(m_peeked, {});
    if (m_options.progress && !m_options.progress(m_bytesRead)) throw TraceError(kReadingWasCancelled);
    if (m_gzip) return Unpack();
    if (m_unused.empty()) ReadInput();
    return std::exchange(m_unused, {});
}

void ByteSource::ReadInput() {
    m_stream.read(m_input.data(), static_cast<std::streamsize>(m_input.size()));
    if (m_stream.bad()) throw TraceError("the input cannot be read");
    m_unused = {m_input.data(), static_cast<size_t>(m_stream.gcount())};
    m_bytesRead += m_unused.size();
}

std::string_view ByteSource::Unpack() {
    z_stream& gzip = *m_gzip;
    gzip.next_out = reinterpret_cast<Bytef*>(m_unpacked.data());
    gzip.avail_out = kBlockSize;
    while (gzip.avail_out == kBlockSize) {
        if (m_unused.empty()) ReadInput();
        if (m_unused.empty() && !m_insideMember) break;
        gzip.next_in = reinterpret_cast<const Bytef*>(m_unused.data());
        gzip.avail_in = static_cast<uInt>(m_unused.size());
        const int status = inflate(&gzip, Z_NO_FLUSH);
        m_unused.remove_prefix(m_unused.size() - gzip.avail_in);
        m_insideMember = status != Z_STREAM_END;
        if (status == Z_BUF_ERROR) break;
        if (status == Z_STREAM_END) {
            inflateReset(&gzip);
        } else if (status != Z_OK) {
            throw TraceError(std::string("the gzip data is damaged: ") + (gzip.msg != nullptr ? gzip.msg : "unknown"));
        }
    }
    return {m_unpacked.data(), kBlockSize - gzip.avail_out};
}

}  // namespace chika::trace::detail
