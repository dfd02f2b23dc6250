#include "reading/raw_event.hpp"

#include "reading/decimal.hpp"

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
    "chikajobsVersion", "submitUnknown", "lasted", "value", "begin", "end", "lock", "state", "avg ms",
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

void RawEvent::Read(JsonCursor& json) {
    m_places.fill({});
    m_used = 0;
    m_after.clear();
    json.ReadObject([&](std::string_view key) {
        const Field field = FindField(key, Field::Phase, Field::LocalId);
        if (field != Field::Count) return ReadField(field, json);
        if (key == "args") return ReadArguments(json);
        if (key != "id2" || json.Peek() != '{') return json.SkipValue();
        json.ReadObject(
            [&](std::string_view reach) { ReadField(reach == "local" ? Field::LocalId : Field::Id, json); });
    });
}

void RawEvent::ReadArguments(JsonCursor& json) {
    if (json.Peek() != '{') return json.SkipValue();
    json.ReadObject([&](std::string_view key) {
        const Field field = FindField(key, Field::ArgName, Field::Count);
        if (field != Field::Count) return Store(field, json.ReadScalar());
        if (key != "after" || json.Peek() != '[') return json.SkipValue();
        json.ReadArray([&] {
            if (const auto number = ParseNumber(json.ReadScalar())) m_after.push_back(*number);
        });
    });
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
    const std::optional<int64_t> value = ParseDecimal((*this)[field], 0);
    return value && *value >= 0 ? std::optional<uint64_t>(*value) : std::nullopt;
}

std::optional<double> RawEvent::Real(Field field) const {
    std::istringstream text{std::string((*this)[field])};
    text.imbue(std::locale::classic());
    double value = 0;
    return text >> value && text.eof() && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

}  // namespace chika::trace::detail
