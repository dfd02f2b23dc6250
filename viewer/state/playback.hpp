#pragma once

#include <cmath>

#include "state/time_axis.hpp"

namespace chika::viewer {

class Playback {
public:
    static constexpr double kSlowestNsPerSecond = 1;

    // Sets the range that is played. Until a speed is chosen, playing it takes ten seconds.
    void SetBounds(trace::TimeRange bounds) { m_bounds = Interval::Of(bounds); }

    double PositionNs() const { return m_positionNs; }
    int64_t NowNs() const { return static_cast<int64_t>(std::floor(m_positionNs)); }
    bool IsPlaying() const { return m_playing; }
    // False until the playhead is first moved, and again after Stop.
    bool IsEngaged() const { return m_engaged; }

    double NsPerSecond() const;
    double FastestNsPerSecond() const { return std::max(1e10, m_bounds.LengthNs()); }
    void SetNsPerSecond(double speed);

    // If the playhead is outside the bounds, playing begins at their start.
    void Play();
    void Pause() { m_playing = false; }
    void Stop();
    void Seek(double timeNs);
    void Advance(double seconds);

    bool loops = false;

private:
    Interval m_bounds;
    double m_positionNs = 0;
    double m_chosenNsPerSecond = 0;
    bool m_playing = false;
    bool m_engaged = false;
};

}  // namespace chika::viewer
