// Lists of shapes in pixels. They do not depend on ImGui, so tests can read what would be drawn.
#pragma once

#include <cstdint>
#include <forward_list>
#include <string>
#include <vector>

namespace chika::viewer {

// 0xAABBGGRR
using Colour = uint32_t;

struct Point {
    float x = 0;
    float y = 0;
};

struct Rect {
    float left = 0;
    float top = 0;
    float right = 0;
    float bottom = 0;

    float Width() const { return right - left; }
    float Height() const { return bottom - top; }
    float MiddleY() const { return (top + bottom) / 2; }
    bool Contains(Point point) const {
        return left <= point.x && point.x < right && top <= point.y && point.y < bottom;
    }
};

enum class Align : uint8_t { Left, Centre, Right };

// Painted in the order of its members, and cut to `clip`.
struct Layer {
    struct Box {
        Rect rect;
        Colour colour;
    };
    struct Label {
        Rect rect;  // the text is centred in its height and shortened to its width
        std::string_view text;
        Colour colour;
        Align align = Align::Left;
    };
    struct Line {
        Point from;
        Point to;
        Colour colour;
        float thickness = 1;
        bool curved = false;  // it leaves and arrives level
    };
    struct Triangle {
        Point a;
        Point b;
        Point c;
        Colour colour;
    };
    struct Dot {
        Point centre;
        float radius;
        Colour colour;
    };

    Layer() = default;
    Layer(Layer&&) = default;
    Layer& operator=(Layer&&) = default;

    // A label only points to its text. This keeps a text alive that does not belong to a run.
    std::string_view Keep(std::string text) { return texts.emplace_front(std::move(text)); }

    void Outline(Rect rect, Colour colour, float thickness) {
        boxes.push_back({{rect.left, rect.top, rect.right, rect.top + thickness}, colour});
        boxes.push_back({{rect.left, rect.bottom - thickness, rect.right, rect.bottom}, colour});
        boxes.push_back({{rect.left, rect.top, rect.left + thickness, rect.bottom}, colour});
        boxes.push_back({{rect.right - thickness, rect.top, rect.right, rect.bottom}, colour});
    }

    Rect clip;
    std::vector<Box> boxes;
    std::vector<Label> labels;
    std::vector<Line> lines;
    std::vector<Triangle> triangles;
    std::vector<Dot> dots;
    std::forward_list<std::string> texts;
};

}  // namespace chika::viewer
