#include "reading/raw_event.hpp"

#include "reading/decimal.hpp"

#include <charconv>
#include <cmath>
#include <sstream>

namespace chika::trace::detail {
namespace {

// In the order of Field.
constexpr std::string_view kFieldKeys[] = {
    // clang-format off
    "ph", "cat", "name", "pid", "tid", "ts", "dur", "id", "bp", "bind_id", "flow_in", "flow_out", "scope", "local",
    "name", "job", "queue", "submitted", "submittedOn", "scheduledBy", "parent", "for", "chunk", "kind", "target",
    "priority", "victim", "error", "neverRan", "resumes", "parked", "cutStart", "cutEnd", "role", "born", "exited",
    "chikajobsVersion", "submitUnknown", "lasted", "value", "begin", "end", "lock", "state", "avg ms", "count", "number",
    "autoGrain", "node", "fork", "file", "line",
    // clang-format on
};
static_assert(std::size(kFieldKeys) == static_cast<size_t>(Field::Count));

// Field::Count if the key is none of those from `first` up to `end`.
Field FindField(std::string_view key, Field first, Field end) {
    for (auto index = static_cast<size_t>(first); index < static_cast<size_t>(end); ++index) {
        const std::string_view known = kFieldKeys[index];
        if (known.size() == key.size() && known[0] == key[0] && known == key) return static_cast<Field>(index);
    }
    return Field::Count;
}

std::optional<uint32_t> ParseNumber(std::string_view text) {
    const std::optional<int64_t> value = ParseDecimal(text, 0);
    if (!value || *value < 0 || *value >= kNone) return std::nullopt;
    return static_cast<uint32_t>(*value);
}

}  // namespace

void RawEvent::Read(JsonCursor& json, bool keepsArguments) {
    m_arguments.clear();
    m_places.fill({});
    m_used = 0;
    m_after.clear();
    json.ReadObject([&](std::string_view key) {
        const Field field = FindField(key, Field::Phase, Field::LocalId);
        if (field != Field::Count) return ReadField(field, json);
        if (key == "args") return ReadArguments(json, keepsArguments);
        if (key != "id2" || json.Peek() != '{') return json.SkipValue();
        json.ReadObject(
            [&](std::string_view reach) { ReadField(reach == "local" ? Field::LocalId : Field::Id, json); });
    });
}

void RawEvent::ReadArguments(JsonCursor& json, bool keepsArguments) {
    if (json.Peek() != '{') return json.SkipValue();
    json.ReadObject([&](std::string_view key) {
        const Field field = FindField(key, Field::ArgName, Field::Count);
        const std::string keptKey(keepsArguments ? key : "");
        if (key == "after" && json.Peek() == '[') {
            json.ReadArray([&] {
                if (const auto number = ParseNumber(json.ReadScalar())) m_after.push_back(*number);
            });
        } else if (keepsArguments && (json.Peek() == '{' || json.Peek() == '[')) {
            ReadNested(json, keptKey, 0);
        } else {
            const std::string_view text = json.ReadScalar();
            if (field != Field::Count) Store(field, text);
            if (keepsArguments) KeepArgument(keptKey, text);
        }
    });
}

void RawEvent::ReadNested(JsonCursor& json, const std::string& key, int depth) {
    constexpr int kDeepestKept = 4;
    if (depth < kDeepestKept && json.Peek() == '{') {
        json.ReadObject([&](std::string_view inner) { ReadNested(json, key + '.' + std::string(inner), depth + 1); });
    } else if (depth < kDeepestKept && json.Peek() == '[') {
        json.ReadArray([&] { ReadNested(json, key, depth + 1); });
    } else {
        KeepArgument(key, json.ReadScalar());
    }
}

void RawEvent::KeepArgument(const std::string& key, std::string_view value) {
    // Chrome puts whole snapshots of a page into some events.
    constexpr size_t kMostKept = 256;
    if (value.empty()) return;
    if (!m_arguments.empty() && m_arguments.back().key == key) {
        std::string& list = m_arguments.back().value;
        if (list.size() < JsonCursor::kMaximumText) list.append(", ").append(value);
    } else if (m_arguments.size() < kMostKept) {
        m_arguments.push_back({key, std::string(value)});
    }
}

void RawEvent::ReadField(Field field, JsonCursor& json) {
    const std::string_view text = json.ReadScalar();
    if (Has(field) && (*this)[field] != text) {
        json.Fail("an event has two values for \"" + std::string(kFieldKeys[static_cast<size_t>(field)]) + '"');
    }
    Store(field, text);
}

void RawEvent::Store(Field field, std::string_view text) {
    if (Has(field)) return;
    m_places[static_cast<size_t>(field)] = {m_used, static_cast<uint32_t>(text.size())};
    std::copy(text.begin(), text.end(), m_text.begin() + m_used);
    m_used += static_cast<uint32_t>(text.size());
}

std::optional<int64_t> RawEvent::Nanoseconds(Field field) const {
    return Has(field) ? ParseDecimal((*this)[field], 3) : std::nullopt;
}

std::optional<uint32_t> RawEvent::Number(Field field) const {
    return Has(field) ? ParseNumber((*this)[field]) : std::nullopt;
}

std::optional<uint64_t> RawEvent::WideNumber(Field field) const {
    // An address or a hash may be beyond what ParseDecimal takes.
    const std::string_view text = (*this)[field];
    uint64_t whole = 0;
    const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), whole);
    if (error == std::errc{} && stop == text.data() + text.size()) return whole;
    const std::optional<int64_t> value = ParseDecimal(text, 0);
    return value && *value >= 0 ? std::optional<uint64_t>(*value) : std::nullopt;
}

std::optional<double> ParseReal(std::string_view text) {
    std::istringstream stream{std::string(text)};
    stream.imbue(std::locale::classic());
    double value = 0;
    return stream >> value && stream.eof() && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

}  // namespace chika::trace::detail
