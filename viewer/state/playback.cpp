#include "state/playback.hpp"

namespace chika::viewer {

double Playback::NsPerSecond() const {
    return m_chosenNsPerSecond > 0 ? m_chosenNsPerSecond : std::max(m_bounds.LengthNs() / 10, kSlowestNsPerSecond);
}

void Playback::SetNsPerSecond(double speed) {
    m_chosenNsPerSecond = std::clamp(speed, kSlowestNsPerSecond, FastestNsPerSecond());
}

void Playback::Play() {
    if (m_positionNs < m_bounds.startNs || m_positionNs >= m_bounds.endNs) m_positionNs = m_bounds.startNs;
    m_playing = m_engaged = true;
}

void Playback::Stop() {
    m_playing = m_engaged = false;
    m_positionNs = m_bounds.startNs;
}

void Playback::Seek(double timeNs) {
    m_positionNs = timeNs;
    m_engaged = true;
}

void Playback::Advance(double seconds) {
    if (!m_playing) return;
    m_positionNs = std::max(m_positionNs, m_bounds.startNs) + seconds * NsPerSecond();
    if (m_positionNs < m_bounds.endNs) return;
    m_playing = loops && m_bounds.LengthNs() > 0;
    m_positionNs =
        m_playing ? m_bounds.startNs + std::fmod(m_positionNs - m_bounds.startNs, m_bounds.LengthNs()) : m_bounds.endNs;
}

}  // namespace chika::viewer
