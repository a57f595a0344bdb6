"""Numbers as people read them."""

import math

SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def short(value: float, digits: int = 3) -> str:
    """`value` to about `digits` significant figures: 0.0412, 1,250, 3.1×10⁻⁷ or ∞."""
    if not math.isfinite(value):
        return {math.inf: "∞", -math.inf: "−∞"}.get(value, "undefined")
    if value == 0:
        return "0"
    mantissa, _, exponent = f"{value:.{digits - 1}e}".partition("e")
    if -4 < int(exponent) < 6:
        text = f"{value:,.{max(digits - 1 - int(exponent), 0)}f}"
        return _trimmed(text).replace("-", "−")
    power = "10" + str(int(exponent)).translate(SUPERSCRIPTS)
    return f"{_trimmed(mantissa)}×{power}".removeprefix("1×").replace("-", "−")


def round_ticks(low: float, high: float) -> list[tuple[float, str]]:
    """Three to seven round values from `low` to `high`, with labels that tell them apart."""
    decade = 10 ** math.floor(math.log10(max(high - low, 1e-300) / 7))
    step = next(m * decade for m in (1, 2, 5, 10) if (high - low) / (m * decade) <= 7)
    counts = range(math.ceil(low / step), math.floor(high / step) + 1)[:8]
    return [(k * step, short(k * step, len(str(abs(k))) + 1)) for k in counts]


def _trimmed(text: str) -> str:
    return text.rstrip("0").rstrip(".") if "." in text else text
