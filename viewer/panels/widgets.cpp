#include "panels/widgets.hpp"

#include "model/text.hpp"
#include "panels/tips.hpp"

namespace chika::viewer {
namespace {

ImVec2 ToImGui(Point point) {
    return {point.x, point.y};
}

// How much of the text fits, and how wide that is.
std::pair<std::string_view, float> Measure(std::string_view text, float room) {
    if (text.empty()) return {text, 0};
    const char* rest = nullptr;
    const float width = ImGui::GetFont()->CalcTextSizeA(Em(), room, 0, text.data(), text.data() + text.size(), &rest).x;
    return {text.substr(0, rest - text.data()), width};
}

void PaintLabel(ImDrawList& list, const Layer::Label& label) {
    constexpr std::string_view kEllipsis = "..";
    const Rect& rect = label.rect;
    auto [text, width] = Measure(label.text, rect.Width() + 1);
    const bool cut = text.size() < label.text.size();
    if (cut) std::tie(text, width) = Measure(text, rect.Width() - Measure(kEllipsis, FLT_MAX).second);
    if (text.size() <= (cut ? 1U : 0U)) return;
    const float spare = cut || label.align == Align::Left ? 0 : rect.Width() - width;
    const ImVec2 at{std::floor(rect.left + (label.align == Align::Centre ? spare / 2 : spare)),
                    std::floor(rect.MiddleY() - Em() / 2)};
    list.AddText(at, label.colour, text.data(), text.data() + text.size());
    if (cut) list.AddText({at.x + width, at.y}, label.colour, kEllipsis.data(), kEllipsis.data() + kEllipsis.size());
}

void PaintLine(ImDrawList& list, const Layer::Line& line) {
    const auto& [from, to, colour, thickness, curved] = line;
    if (!curved) return list.AddLine(ToImGui(from), ToImGui(to), colour, thickness);
    const float reach = std::max(std::abs(to.x - from.x) / 2, std::min(std::abs(to.y - from.y) / 2, Em() * 1.5F));
    // Along one row, an arrow arches over what lies between.
    const float lift = from.y == to.y ? std::min(reach / 2, Em() * 1.2F) : 0;
    const float lead = from.y == to.y ? std::min(reach, Em() * 2) : reach;
    list.AddBezierCubic(ToImGui(from), {from.x + lead, from.y - lift}, {to.x - lead, to.y - lift}, ToImGui(to), colour,
                        thickness, 14);
}

Rect NextLine(float width) {
    const ImVec2 at = ImGui::GetCursorScreenPos();
    return {at.x, at.y, at.x + width, at.y + Em()};
}

void PaintSwatch(Rect line, Colour colour) {
    const float size = std::round(Em() * 0.66F);
    const float top = std::round(line.MiddleY() - size / 2);
    ImGui::GetWindowDrawList()->AddRectFilled({line.left, top}, {line.left + size, top + size}, colour);
}

}  // namespace

void Paint(const Layer& layer) {
    ImDrawList& list = *ImGui::GetWindowDrawList();
    list.PushClipRect({layer.clip.left, layer.clip.top}, {layer.clip.right, layer.clip.bottom}, true);
    // Few enough at a time for 16-bit indices.
    constexpr size_t kBatch = 1024;
    for (size_t first = 0; first < layer.boxes.size(); first += kBatch) {
        const auto boxes = std::span(layer.boxes).subspan(first, std::min(kBatch, layer.boxes.size() - first));
        list.PrimReserve(static_cast<int>(boxes.size()) * 6, static_cast<int>(boxes.size()) * 4);
        for (const auto& [rect, colour] : boxes)
            list.PrimRect({rect.left, rect.top}, {rect.right, rect.bottom}, colour);
    }
    for (const Layer::Label& label : layer.labels) PaintLabel(list, label);
    for (const Layer::Line& line : layer.lines) PaintLine(list, line);
    for (const auto& [a, b, c, colour] : layer.triangles)
        list.AddTriangleFilled(ToImGui(a), ToImGui(b), ToImGui(c), colour);
    for (const auto& [centre, radius, colour] : layer.dots) list.AddCircleFilled(ToImGui(centre), radius, colour, 12);
    list.PopClipRect();
}

Rect Reserve(const char* id, float height) {
    const ImVec2 at = ImGui::GetCursorScreenPos();
    const ImVec2 size{std::max(std::floor(ImGui::GetContentRegionAvail().x), 1.0F), std::max(std::floor(height), 1.0F)};
    ImGui::InvisibleButton(
        id, size,
        ImGuiButtonFlags_MouseButtonLeft | ImGuiButtonFlags_MouseButtonRight | ImGuiButtonFlags_MouseButtonMiddle);
    return {at.x, at.y, at.x + size.x, at.y + size.y};
}

void Text(std::string_view text, Colour colour) {
    if (text.empty()) text = "";
    ImGui::PushStyleColor(ImGuiCol_Text, colour);
    ImGui::TextUnformatted(text.data(), text.data() + text.size());
    ImGui::PopStyleColor();
}

// ImGui's own wrapping would break "1.18 ms" after the point.
void WrappedText(std::string_view text, Colour colour) {
    const float room = std::max(ImGui::GetContentRegionAvail().x, Em() * 2);
    ImGui::BeginGroup();
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, 0});
    do {
        size_t length = std::max<size_t>(Measure(text, room).first.size(), 1);
        if (const size_t space = text.rfind(' ', length); length < text.size() && space != std::string_view::npos) {
            length = space + 1;
        }
        Text(text.substr(0, length), colour);
        text.remove_prefix(std::min(length, text.size()));
    } while (!text.empty());
    ImGui::PopStyleVar();
    ImGui::EndGroup();
}

void FittedText(std::string_view text, Colour colour, Align align) {
    const Rect line = NextLine(ImGui::GetContentRegionAvail().x);
    PaintLabel(*ImGui::GetWindowDrawList(), {line, text, colour, align});
    const auto [fitting, width] = Measure(text, line.Width() + 1);
    ImGui::Dummy({align == Align::Left ? width : line.Width(), Em()});
    if (fitting.size() < text.size()) Hint(text);
}

void Heading(std::string_view text, Colour colour) {
    FittedText(text, colour);
}

void Hint(std::string_view text) {
    if (!ImGui::IsItemHovered() || ImGui::IsAnyMouseDown()) return;
    const Tip tip;
    Text(text);
}

void Swatch(Colour colour) {
    PaintSwatch(NextLine(Em()), colour);
    ImGui::Dummy({Em(), Em()});
    ImGui::SameLine(0, 0);
}

bool ClickableRow(bool highlighted) {
    const ImVec2 start = ImGui::GetCursorPos();
    // Without this check, the second click of a double click would undo the first, or land in another list.
    const bool clicked = ImGui::Selectable("##row", highlighted) && ImGui::GetIO().MouseClickedLastCount[0] == 1;
    ImGui::SetCursorPos(start);
    return clicked;
}

void NameAndFigure(std::string_view name, std::string_view figure, Colour figureColour) {
    const Rect line = NextLine(ImGui::GetContentRegionAvail().x);
    const float nameRight = line.right - Measure(figure, FLT_MAX).second - Em() / 2;
    PaintLabel(*ImGui::GetWindowDrawList(), {{line.left, line.top, nameRight, line.bottom}, name, colours::kText});
    PaintLabel(*ImGui::GetWindowDrawList(), {line, figure, figureColour, Align::Right});
    ImGui::Dummy({line.Width(), Em()});
}

void ThreadStepper(uint32_t& threads, uint32_t shown) {
    if (ImGui::Button("-", {Em() * 1.8F, 0})) threads = StepThreadCount(shown, Direction::Back);
    Hint("Fewer threads (the comma key)");
    ImGui::SameLine(0, 2);
    if (ImGui::Button("+", {Em() * 1.8F, 0})) threads = StepThreadCount(shown, Direction::Forward);
    Hint("More threads (the full stop key)");
    ImGui::SameLine();
    Text(FormatCount(shown, "thread"));
}

bool ListCursor::Press(std::string_view key, size_t rows) {
    if (key != "Up" && key != "Down") return false;
    if (rows == 0) return true;
    m_row = key == "Down" ? (m_row.value_or(rows - 1) + 1) % rows : (m_row.value_or(0) + rows - 1) % rows;
    m_hasMoved = true;
    return true;
}

float JobLinkWidth(const View& view, size_t side, JobIndex job) {
    return Em() + std::ceil(Measure(view.sides[side].run->LabelOf(job), Em() * 24).second);
}

void JobLink(View& view, size_t sideIndex, JobIndex index) {
    const Side& side = view.sides[sideIndex];
    const Job& job = side.run->trace.jobs[index];
    Rect line =
        NextLine(std::max(std::min(JobLinkWidth(view, sideIndex, index), ImGui::GetContentRegionAvail().x), Em()));
    ImGui::PushID(static_cast<int>(index));
    const bool clicked = ImGui::InvisibleButton("job", {line.Width(), line.Height()});
    ImGui::PopID();
    const SliceState state = job.firstSlice == kNone ? SliceState::Unfinished : side.run->states[job.firstSlice];
    PaintSwatch(line, SliceColour(side, view.colouring, job.name, state));
    line.left += Em();
    ImDrawList& list = *ImGui::GetWindowDrawList();
    PaintLabel(list, {line, side.run->LabelOf(index), colours::kLink});
    if (ImGui::IsItemHovered()) {
        list.AddRectFilled({line.left, line.bottom}, {line.right, line.bottom + 1}, colours::kLink);
        ImGui::SetMouseCursor(ImGuiMouseCursor_Hand);
        ShowJobTip(view, sideIndex, index);
    }
    if (!clicked) return;
    view.SelectJob(sideIndex, index);
    view.RevealSelection();
}

void HeaderRow(int firstFigures, int lastFigures) {
    ImGui::TableNextRow(ImGuiTableRowFlags_Headers);
    for (int column = 0; column < ImGui::TableGetColumnCount(); ++column) {
        ImGui::TableNextColumn();
        // Painted here, since ImGui sets titles left and shortens them for an arrow that may not be there.
        const bool sorted = (ImGui::TableGetColumnFlags() & ImGuiTableColumnFlags_IsSorted) != 0;
        const Rect line = NextLine(ImGui::GetContentRegionAvail().x - (sorted ? Em() * 1.2F : 0));
        ImGui::PushID(column);
        ImGui::TableHeader("");
        ImGui::PopID();
        const Align align = column >= firstFigures && column <= lastFigures ? Align::Right : Align::Left;
        PaintLabel(*ImGui::GetWindowDrawList(), {line, ImGui::TableGetColumnName(), colours::kText, align});
    }
}

Facts::Facts(const char* id, int valueColumns) : m_open(ImGui::BeginTable(id, 1 + valueColumns)) {
    if (m_open) ImGui::TableSetupColumn("name", ImGuiTableColumnFlags_WidthFixed);
}

Facts::~Facts() {
    if (m_open) ImGui::EndTable();
}

bool Facts::Row(std::string_view name) const {
    if (!m_open) return false;
    ImGui::TableNextRow();
    ImGui::TableNextColumn();
    Text(name, colours::kQuietText);
    return ImGui::TableNextColumn();
}

void Facts::Add(std::string_view name, std::string_view value, Colour colour) const {
    if (Row(name)) WrappedText(value, colour);
}

}  // namespace chika::viewer
