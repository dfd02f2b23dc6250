#include "support/json_writer.hpp"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

namespace chika::bench {

std::string JsonString(std::string_view text) {
    return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

JsonWriter& JsonWriter::Begin(char opener, char closer, Layout layout) {
    Raw({&opener, 1});
    m_open.push_back({closer, layout == Layout::OneLine || (!m_open.empty() && m_open.back().oneLine)});
    return *this;
}

JsonWriter& JsonWriter::End() {
    const Container container = m_open.back();
    m_open.pop_back();
    if (!container.oneLine && !container.empty) NewLine();
    m_text += container.closer;
    return *this;
}

JsonWriter& JsonWriter::Key(std::string_view key) {
    String(key);
    m_text += ": ";
    m_afterKey = true;
    return *this;
}

JsonWriter& JsonWriter::Number(double number) {
    return Raw(std::isfinite(number) ? fmt::format("{}", number) : "null");
}

JsonWriter& JsonWriter::Numbers(std::span<const double> numbers) {
    BeginArray(Layout::OneLine);
    for (const double number : numbers) Number(number);
    return End();
}

JsonWriter& JsonWriter::Raw(std::string_view json) {
    if (!std::exchange(m_afterKey, false) && !m_open.empty()) {
        Container& container = m_open.back();
        if (!std::exchange(container.empty, false)) m_text += container.oneLine ? ", " : ",";
        if (!container.oneLine) NewLine();
    }
    m_text += json;
    return *this;
}

std::string JsonWriter::Take() {
    m_text += '\n';
    return std::move(m_text);
}

void JsonWriter::NewLine() {
    m_text += '\n';
    m_text.append(2 * m_open.size(), ' ');
}

}  // namespace chika::bench
