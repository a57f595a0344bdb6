"""The race in words and figures."""

from markupsafe import Markup

from ....models.sgd_race import Lane, Standings
from ....plots.numbers import short
from ....plots.sgd.methods import COLOURS, TITLES
from ...widgets.readout import table, table_row, tag

PARTS = ("optimisation", "smoothing", "sampling")
HEADER = ("First seed", "At step", "Gap", "= optimisation", "+ smoothing", "+ sampling")
BAR_PIXELS = 36


def describe(standings: Standings) -> Markup:
    """A fault takes the place of the gap's explanation, so it is never told as progress."""
    lanes = standings.lanes
    optimum = "the optimum" if standings.landscape.optimum.certified else "the best point found"
    if not standings.steps:
        gap = short(lanes["fixed"].history.gap[0, 0], 2)
        return tag(
            "span",
            f"Every method starts with a relative gap of {gap} to {optimum}. Press ",
            tag("b", "Run"),
            ", or click the landscape to start somewhere else.",
        )
    gaps = ", ".join(
        f"{short(lane.history.gap[-1, 0], 2)} ({TITLES[name]})" for name, lane in lanes.items()
    )
    steps = f"{standings.steps:,} step{'s' * (standings.steps > 1)}"
    opening = f"After {steps} the gap to {optimum} is {gaps}. "
    return tag("span", opening, *(_faults(lanes) or _causes(lanes)))


def _faults(lanes: dict[str, Lane]) -> list[object]:
    parts: list[object] = []
    for state in dict.fromkeys(lane.status.state for lane in lanes.values() if not lane.status.ok):
        names = [name for name, lane in lanes.items() if lane.status.state == state]
        listed, causes = _listed(names), [lanes[name].status.cause for name in names]
        heading = f"{listed[0].upper()}{listed[1:]}: {state}. "
        whose = f" (Figures for {TITLES[names[0]]}.)" if len(set(causes)) > 1 else ""
        parts += [tag("span", heading, kind="bad"), causes[0], whose, " "]
    return parts


def _causes(lanes: dict[str, Lane]) -> list[object]:
    groups: dict[tuple[str, str], list[str]] = {}
    for name, lane in lanes.items():
        if lane.split:
            groups.setdefault((lane.split.dominant, lane.split.advice), []).append(name)
    return [
        tag("span", f"For {_listed(names)}, ", tag("b", part), f" dominates: {advice}. ")
        for (part, advice), names in groups.items()
    ]


def _listed(names: list[str]) -> str:
    *others, last = (TITLES[name] for name in names)
    return f"{', '.join(others)} and {last}" if others else last


def split_table(standings: Standings) -> Markup:
    rows = [_row(name, standings) for name in TITLES]
    widths = tag("colgroup", *(tag("col", width=f"{w}%") for w in (12, 8, 11, 18, 18, 18, 15)))
    return table("", [widths, *rows], (*HEADER, "Effective draws"))


def _row(name: str, standings: Standings) -> Markup:
    title, lane = tag("b", TITLES[name], style=f"color: {COLOURS[name]}"), standings.lanes.get(name)
    if lane is None:
        return _note(title, "Needs the Gaussian prior.")
    if not standings.can_split:
        return _note(title, "On a box the gap is split only for one moving coordinate.")
    split = lane.split
    if split is None:
        return _note(title, "…")
    parts = {part: getattr(split, part) for part in PARTS}
    largest, cells = max(*map(abs, parts.values()), 1e-300), []
    for part, size in parts.items():
        look = f"width: {BAR_PIXELS * max(size, 0) / largest:.0f}px; background: {COLOURS[name]}"
        text = tag("b" if part == split.dominant else "span", short(size, 2))
        cells.append(tag("span", kind="bar", style=look) + " " + text)
    draws = f"{short(split.effective_draws, 2)} of {split.draws:,}"
    gap = tag("span", short(split.gap, 2), data_gap=name)
    return table_row([title, f"{split.steps:,}", gap, *cells, draws], data_number=name)


def _note(title: Markup, text: str) -> Markup:
    return tag("tr", tag("td", title), tag("td", text, colspan=len(HEADER), kind="muted"))


def map_key(standings: Standings) -> str:
    star = "optimum" if standings.landscape.optimum.certified else "best found"
    return f"□ start (click to move) · ★ {star} · ○ where a run is heading · shaded: low F"
