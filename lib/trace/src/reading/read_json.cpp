#include "reading/read_json.hpp"

#include <chika/profiler/detail/utf8.hpp>

#include "reading/decimal.hpp"
#include "reading/event_collector.hpp"

#include <fstream>

namespace chika::trace {
namespace detail {
namespace {

int64_t ReadAmount(JsonCursor& json, int shift) {
    const std::optional<int64_t> amount = ParseDecimal(json.ReadScalar(), shift);
    if (!amount || *amount < 0) json.Fail("a value in \"chikajobs\" must be a number of at least 0");
    return *amount;
}

void ReadSummary(JsonCursor& json, Trace& trace) {
    trace.fromProfiler = true;
    json.ReadObject([&](std::string_view key) {
        if (key == "version") {
            CheckTraceVersion(json.ReadScalar());
        } else if (key == "duration") {
            trace.durationNs = ReadAmount(json, 3);
        } else if (key == "droppedEvents") {
            trace.droppedEvents = static_cast<uint64_t>(ReadAmount(json, 0));
        } else if (key == "completeFrom") {
            trace.complete.startNs = ReadAmount(json, 3);
        } else if (key == "completeUntil") {
            trace.complete.endNs = ReadAmount(json, 3);
        } else if (key == "statistics") {
            json.ReadObject([&](std::string_view name) {
                std::string kept = profiler::detail::ValidUtf8(name);
                trace.statistics.emplace_back(std::move(kept), ReadAmount(json, 0));
            });
        } else {
            json.SkipValue();
        }
    });
}

class DocumentReader {
public:
    DocumentReader(ByteSource& source, const ReadOptions& options) : m_source(source) {
        m_draft.frameMark = options.frameMark;
    }

    Draft Read() && {
        if (m_json.AtEnd()) throw TraceError("there is nothing in it");
        bool cutOff = false;
        try {
            ReadDocument();
            if (!m_json.AtEnd()) m_json.Fail("more text follows the end of the trace");
        } catch (const EndOfText&) {
            cutOff = true;
        }
        if (!m_foundEvents) throw TraceError("it is not a Chrome trace: it has no \"traceEvents\"");
        m_draft.trace.cutOff = cutOff || m_source.WasCutOff();
        m_collector.Finish();
        return std::move(m_draft);
    }

private:
    void ReadDocument() {
        if (m_json.Peek() == '[') return ReadEvents();
        if (m_json.Peek() != '{') throw TraceError("it is not a Chrome trace: those are JSON, and start with { or [");
        m_json.ReadObject([&](std::string_view key) {
            if (key == "traceEvents") return ReadEvents();
            if (key == "chikajobs") return ReadSummary(m_json, m_draft.trace);
            m_json.SkipValue();
        });
    }

    void ReadEvents() {
        if (std::exchange(m_foundEvents, true)) m_json.Fail("\"traceEvents\" is there twice");
        m_json.ReadArray([&] {
            if (m_json.Peek() != '{') {
                m_json.SkipValue();
                return m_collector.SkipUnusable("not objects");
            }
            m_event.Read(m_json, /*keepsArguments=*/!m_draft.trace.fromProfiler);
            m_collector.Take(m_event);
        });
    }

    ByteSource& m_source;
    JsonCursor m_json{m_source};
    RawEvent m_event;
    Draft m_draft;
    EventCollector m_collector{m_draft};
    bool m_foundEvents = false;
};

}  // namespace

Trace ReadJson(ByteSource& source, const ReadOptions& options) {
    Trace trace = CompleteDraft(DocumentReader(source, options).Read());
    if (trace.slices.empty() && trace.asyncSpans.empty() && !trace.fromProfiler) {
        std::string message = "it holds no slices (\"X\" or \"B\" events)";
        for (const std::string& warning : trace.warnings) message.append("; ").append(warning);
        throw TraceError(message);
    }
    return trace;
}

}  // namespace detail

bool LooksLikeTrace(const std::filesystem::path& path) {
    struct Found {};
    std::ifstream file(path, std::ios::binary);
    const ReadOptions options;
    try {
        detail::ByteSource source(file, options);
        if (detail::IsCompactCapture(source.PeekBlock())) return true;
        detail::JsonCursor json(source);
        if (json.Peek() == '[') {
            // A list of events, and not a list of steps or of results.
            json.ReadArray([&] {
                json.ReadObject([&](std::string_view key) {
                    if (key == "ph") throw Found{};
                    json.SkipValue();
                });
            });
            return false;
        }
        json.ReadObject([&](std::string_view key) {
            if (key == "traceEvents") throw Found{};
            json.SkipValue();
        });
        return false;
    } catch (const Found&) {
        return true;
    } catch (const detail::EndOfText&) {
        return false;
    } catch (const TraceError&) {
        return false;
    }
}

}  // namespace chika::trace
