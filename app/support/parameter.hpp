#pragma once

#include <optional>
#include <string>
#include <vector>

namespace chika::bench {

class JsonValue;
class JsonWriter;

struct Parameter {
    std::string name;
    std::string json;  // the value, as JsonValue::Dump() spells it

    // The value as a person would type it: 64, 50ns.
    std::string Text() const;
    // Returns the value as a number, for sorting and plotting. A duration is in nanoseconds. Other values have no
    // magnitude.
    std::optional<double> Magnitude() const;
    bool operator==(const Parameter&) const = default;
};

// One point of a sweep: a value for each of a scenario's parameters.
using Parameters = std::vector<Parameter>;

// "grain=64 cost=50ns"
std::string Describe(const Parameters& parameters);

Parameters ReadParameters(const JsonValue& object);
void WriteParameters(JsonWriter& json, const Parameters& parameters);

}  // namespace chika::bench
