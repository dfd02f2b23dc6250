#pragma once

#include <chika/trace/trace.hpp>

namespace chika::viewer {

// A stretch of time that may begin and end between nanoseconds.
struct Interval {
    double startNs = 0;
    double endNs = 1;

    static Interval Of(trace::TimeRange range) {
        return {static_cast<double>(range.startNs), static_cast<double>(range.endNs)};
    }
    double LengthNs() const { return endNs - startNs; }
    bool Contains(double timeNs) const { return startNs <= timeNs && timeNs <= endNs; }
    bool operator==(const Interval&) const = default;
};

// What part of the run is in view. Each change glides there, so that the eye can follow.
class TimeAxis {
public:
    void SetBounds(trace::TimeRange bounds);
    // Returns the bounds with a margin, which is the most that can be in view.
    Interval Whole() const { return m_whole; }
    Interval Shown() const;
    Interval Target() const { return m_target; }
    bool IsMoving() const { return m_progress < 1; }

    void ShowAll() { GlideTo(m_whole); }
    void Fit(trace::TimeRange range);
    // Moves no more than is needed for the range to be in view and large enough to see.
    void Reveal(trace::TimeRange range);
    // The time at that share of the width stays where it is. A factor above 1 zooms in.
    void Zoom(double factor, double anchorShare);
    void Pan(double share);
    void CentreOn(double timeNs);

    void Advance(double seconds);
    void Arrive() { m_progress = 1; }

private:
    double ShortestNs() const;
    void GlideTo(Interval target);

    Interval m_whole;
    Interval m_from;
    Interval m_target;
    double m_progress = 1;
};

}  // namespace chika::viewer
