#pragma once

#include "reading/json_cursor.hpp"

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace chika::trace::detail {

// The members of a JSON event that the reader uses. Those from ArgName on are members of its "args".
enum class Field : uint8_t {
    // clang-format off
    Phase, Category, Name, Pid, Tid, Time, Duration, Id, BindingPoint, BindId, FlowIn, FlowOut, IdScope, LocalId,
    ArgName, Job, Queue, Submitted, SubmittedOn, ScheduledBy, Parent, For, Chunk, Kind, Target, Priority, Victim, Error,
    NeverRan, Resumes, Parked, CutStart, CutEnd, Role, Born, Exited, Version, SubmitUnknown, Lasted, Value, Begin, End,
    Lock, State, AverageMs, Chunks, Number, AutoGrain, Node, Fork, File, Line,
    Count,
    // clang-format on
};

// Returns nothing unless the text is a finite number.
std::optional<double> ParseReal(std::string_view text);

// One element of "traceEvents", as text. It is reused, so reading one of the profiler's events allocates nothing.
class RawEvent {
public:
    // A member of "args". Nested keys are joined with dots, and the elements of a list with commas.
    struct Member {
        std::string key;
        std::string value;
    };

    // `keepsArguments` keeps all "args" as text. The profiler's own traces do not need that, because each of their
    // arguments has a Field.
    void Read(JsonCursor& json, bool keepsArguments);

    bool Has(Field field) const { return m_places[static_cast<size_t>(field)].size != 0; }
    // Empty if absent.
    std::string_view operator[](Field field) const {
        const Place place = m_places[static_cast<size_t>(field)];
        return {m_text.data() + place.offset, place.size};
    }
    bool IsTrue(Field field) const { return (*this)[field] == "true"; }
    std::optional<int64_t> Nanoseconds(Field field) const;
    std::optional<uint32_t> Number(Field field) const;
    std::optional<uint64_t> WideNumber(Field field) const;
    const std::vector<Member>& Arguments() const { return m_arguments; }
    // The job numbers in args.after.
    const std::vector<uint32_t>& After() const { return m_after; }

private:
    struct Place {
        uint32_t offset = 0;
        uint32_t size = 0;
    };

    void ReadArguments(JsonCursor& json, bool keepsArguments);
    void ReadNested(JsonCursor& json, const std::string& key, int depth);
    void KeepArgument(const std::string& key, std::string_view value);
    void ReadField(Field field, JsonCursor& json);
    void Store(Field field, std::string_view text);

    std::array<Place, static_cast<size_t>(Field::Count)> m_places;
    std::vector<char> m_text = std::vector<char>(m_places.size() * JsonCursor::kMaximumText);
    uint32_t m_used = 0;
    std::vector<uint32_t> m_after;
    std::vector<Member> m_arguments;
};

}  // namespace chika::trace::detail
