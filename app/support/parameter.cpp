#include "support/parameter.hpp"

#include "support/duration.hpp"
#include "support/error.hpp"
#include "support/json.hpp"
#include "support/json_writer.hpp"
#include "support/text.hpp"

namespace chika::bench {

std::string Parameter::Text() const {
    return json.starts_with('"') ? std::string(JsonDocument(json, name).Root().AsString()) : json;
}

std::optional<double> Parameter::Magnitude() const {
    const std::string text = Text();
    if (const auto number = ParseNumber(text)) return number;
    try {
        return ParseDuration(text);
    } catch (const InputError&) {
        return std::nullopt;
    }
}

std::string Describe(const Parameters& parameters) {
    std::string text;
    for (const Parameter& parameter : parameters) {
        if (!text.empty()) text += ' ';
        text += parameter.name + '=' + parameter.Text();
    }
    return text;
}

Parameters ReadParameters(const JsonValue& object) {
    Parameters parameters;
    for (const JsonValue member : object.AsObject()) parameters.push_back({std::string(member.Key()), member.Dump()});
    return parameters;
}

void WriteParameters(JsonWriter& json, const Parameters& parameters) {
    json.BeginObject(JsonWriter::Layout::OneLine);
    for (const Parameter& parameter : parameters) json.Key(parameter.name).Raw(parameter.json);
    json.End();
}

}  // namespace chika::bench
