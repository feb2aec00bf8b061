"""What a profile's rack can do, and where its spurs lie on the sky."""

from chirpwise.backend.setup.profile import Profile
from chirpwise.backend.setup.profile.plan import SIGN, Tuning, receive_lo_mhz
from chirpwise.backend.spectrometer import Capabilities, Fid, Request
from chirpwise.instruments.composed.averaging import shot_s


def capabilities_of(profile: Profile) -> Capabilities:
    receiver, lo_mhz = profile.receiver, _fixed_lo_mhz(profile)
    spurs_mhz = receiver.spurs_mhz
    if lo_mhz is not None:
        spurs_mhz += tuple(lo_mhz + SIGN[receiver.sideband] * f for f in receiver.if_spurs_mhz)
    return Capabilities(
        band_mhz=profile.band_mhz,
        segment_mhz=profile.chirp.widest_mhz,
        narrowest_mhz=profile.chirp.narrowest_mhz,
        linewidth_mhz=profile.fid.linewidth_mhz,
        shot_s=shot_s(profile),
        retune_s=profile.retune_s,
        doppler_ppm=profile.fid.doppler_ppm,
        offset_mhz=profile.fid.offset_mhz,
        spurs_mhz=spurs_mhz,
        reference_mhz=profile.reference_mhz,
    )


def moving_spurs_mhz(profile: Profile, fid: Fid, request: Request) -> list[float]:
    """A spur at a fixed IF moves on the sky with the LO, so no mask can follow it."""
    if _fixed_lo_mhz(profile) is not None:
        return []
    reach_mhz = request.width_mhz / 2 + 20 * profile.fid.linewidth_mhz
    return [
        spur_mhz
        for spur_mhz in profile.receiver.if_spurs_mhz
        if abs(fid.lo_mhz + SIGN[fid.sideband] * spur_mhz - request.centre_mhz) < reach_mhz
    ]


def _fixed_lo_mhz(profile: Profile) -> float | None:
    if profile.receiver.lo.kind not in ("none", "fixed"):
        return None
    return receive_lo_mhz(profile, Tuning((0, 0), None, None)) + profile.fid.correction_mhz
