// Small parts of panels. None of them takes users' text as a format or as an ImGui label.
#pragma once

#include <imgui.h>

#include "draw/palette.hpp"

namespace chika::viewer {

inline float Em() {
    return ImGui::GetFontSize();
}

void Paint(const Layer& layer);
// Adds an item that takes clicks. It covers the next `height` pixels of the window, at the window's full width.
Rect Reserve(const char* id, float height);

void Text(std::string_view text, Colour colour = colours::kText);
void WrappedText(std::string_view text, Colour colour = colours::kText);
// Shortened to the room that there is.
void FittedText(std::string_view text, Colour colour = colours::kText, Align align = Align::Left);
void Heading(std::string_view text, Colour colour = colours::kAccent);
// Shown while the pointer is over the last item.
void Hint(std::string_view text);
// A square of colour before text on the same line.
void Swatch(Colour colour);

// Adds a row that can be clicked, and returns whether it was. The row's text is to be drawn next, on top of it.
bool ClickableRow(bool highlighted);
// Adds the name and the figure of such a row. The name is shortened before the figure is.
void NameAndFigure(std::string_view name, std::string_view figure, Colour figureColour);

// Shows a number of threads between two buttons. They set `threads` to the next count below or above `shown`.
void ThreadStepper(uint32_t& threads, uint32_t shown);

// The highlighted row of a list, which the arrow keys move.
class ListCursor {
public:
    // Returns whether the key was one that moves it.
    bool Press(std::string_view key, size_t rows);
    void Reset() { *this = {}; }
    std::optional<size_t> Row() const { return m_row; }
    // Returns true once after each move, so that the list can scroll to the row.
    bool TakeMove() { return std::exchange(m_hasMoved, false); }

private:
    std::optional<size_t> m_row;
    bool m_hasMoved = false;
};

// A job's name, which selects the job when clicked.
void JobLink(View& view, size_t sideIndex, JobIndex index);
float JobLinkWidth(const View& view, size_t side, JobIndex job);

// Adds a table's titles. Those from `firstFigures` to `lastFigures` are aligned to the right, like their figures.
void HeaderRow(int firstFigures, int lastFigures);

// Rows of a name and a value.
class Facts {
public:
    explicit Facts(const char* id, int valueColumns = 1);
    ~Facts();
    Facts(const Facts&) = delete;
    Facts& operator=(const Facts&) = delete;

    // Leaves the cursor in the value's cell, and says whether anything may be drawn there.
    bool Row(std::string_view name) const;
    void Add(std::string_view name, std::string_view value, Colour colour = colours::kText) const;

private:
    bool m_open;
};

// Calls `row(index)` only for the rows in view, which must all be of one height.
template <class DrawRow>
void ForVisibleRows(size_t count, DrawRow row) {
    ImGuiListClipper clipper;
    clipper.Begin(static_cast<int>(count));
    while (clipper.Step()) {
        for (int index = clipper.DisplayStart; index < clipper.DisplayEnd; ++index) {
            ImGui::PushID(index);
            row(static_cast<size_t>(index));
            ImGui::PopID();
        }
    }
}

}  // namespace chika::viewer
