#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace chika::bench {

// `text` as a JSON string. Bytes that are not UTF-8 become U+FFFD.
std::string JsonString(std::string_view text);

// Writes JSON in order, without building a tree:  json.BeginObject().Key("tasks").Number(3).End();
class JsonWriter {
public:
    // With OneLine, nested containers are written on the same line too.
    enum class Layout { Lines, OneLine };

    JsonWriter& BeginObject(Layout layout = Layout::Lines) { return Begin('{', '}', layout); }
    JsonWriter& BeginArray(Layout layout = Layout::Lines) { return Begin('[', ']', layout); }
    JsonWriter& End();

    JsonWriter& Key(std::string_view key);
    JsonWriter& String(std::string_view text) { return Raw(JsonString(text)); }
    JsonWriter& Bool(bool value) { return Raw(value ? "true" : "false"); }
    // Infinities and NaN, which JSON lacks, become null.
    JsonWriter& Number(double number);
    JsonWriter& Numbers(std::span<const double> numbers);
    // A value that is JSON already.
    JsonWriter& Raw(std::string_view json);

    // The finished text, with a final newline.
    std::string Take();

private:
    struct Container {
        char closer;
        bool oneLine;
        bool empty = true;
    };

    JsonWriter& Begin(char opener, char closer, Layout layout);
    void NewLine();

    std::string m_text;
    std::vector<Container> m_open;
    bool m_afterKey = false;
};

}  // namespace chika::bench
