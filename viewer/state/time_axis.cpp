#include "state/time_axis.hpp"

#include <cmath>
#include <numeric>

namespace chika::viewer {

// Far from the origin, a double cannot tell the pixels of a shorter view apart.
double TimeAxis::ShortestNs() const {
    return std::max(10.0, std::abs(m_whole.endNs) * 1e-12);
}

void TimeAxis::SetBounds(trace::TimeRange bounds) {
    const Interval exact = Interval::Of(bounds);
    const double marginNs = std::max({exact.LengthNs() * 0.01, 5.0, exact.endNs * 1e-12});
    m_whole = {exact.startNs - marginNs, exact.endNs + marginNs};
    GlideTo(m_target);
    Arrive();
}

Interval TimeAxis::Shown() const {
    const double eased = 1 - (1 - m_progress) * (1 - m_progress);
    return {std::lerp(m_from.startNs, m_target.startNs, eased), std::lerp(m_from.endNs, m_target.endNs, eased)};
}

void TimeAxis::GlideTo(Interval target) {
    const double lengthNs = std::max(target.LengthNs(), ShortestNs());
    const double centredNs = target.startNs - (lengthNs - target.LengthNs()) / 2;
    const double startNs = std::max(std::min(centredNs, m_whole.endNs - lengthNs), m_whole.startNs);
    m_from = Shown();
    m_target = lengthNs >= m_whole.LengthNs() ? m_whole : Interval{startNs, startNs + lengthNs};
    m_progress = m_from == m_target ? 1 : 0;
}

void TimeAxis::Fit(trace::TimeRange range) {
    const Interval exact = Interval::Of(range);
    GlideTo({exact.startNs - exact.LengthNs() * 0.04, exact.endNs + exact.LengthNs() * 0.04});
}

void TimeAxis::Reveal(trace::TimeRange range) {
    const Interval exact = Interval::Of(range);
    // A job that never ran has no length worth zooming to.
    const bool tooSmall = exact.LengthNs() > 20 && exact.LengthNs() < m_target.LengthNs() / 400;
    if (!tooSmall && m_target.Contains(exact.startNs) && m_target.Contains(exact.endNs)) return;
    const double lengthNs = tooSmall ? exact.LengthNs() * 40 : std::max(m_target.LengthNs(), exact.LengthNs() * 1.2);
    const double middleNs = std::midpoint(exact.startNs, exact.endNs);
    GlideTo({middleNs - lengthNs / 2, middleNs + lengthNs / 2});
}

void TimeAxis::Zoom(double factor, double anchorShare) {
    const double anchorNs = std::lerp(m_target.startNs, m_target.endNs, anchorShare);
    const double lengthNs = std::min(std::max(m_target.LengthNs() / factor, ShortestNs()), m_whole.LengthNs() * 2);
    GlideTo({anchorNs - lengthNs * anchorShare, anchorNs + lengthNs * (1 - anchorShare)});
}

void TimeAxis::Pan(double share) {
    const double byNs = m_target.LengthNs() * share;
    GlideTo({m_target.startNs + byNs, m_target.endNs + byNs});
}

void TimeAxis::CentreOn(double timeNs) {
    GlideTo({timeNs - m_target.LengthNs() / 2, timeNs + m_target.LengthNs() / 2});
}

void TimeAxis::Advance(double seconds) {
    constexpr double kGlideSeconds = 0.15;
    m_progress = std::min(m_progress + seconds / kGlideSeconds, 1.0);
}

}  // namespace chika::viewer
