"""The report: one HTML file that needs no network, with the dashboard's own figures and words."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from ...models.audit_case import Case
from ...models.settings import plain_message
from ...plots import style
from ...plots.audit import sheets, words
from ...plots.audit.curves import RiskPicture, StressPicture
from ...plots.audit.shift import ShiftPicture
from ...plots.audit.usage import UsagePicture
from ...plots.standalone import bokeh_library, embed
from ...problem.errors import CertificationError
from ...problem.progress import Progress, ProgressCallback
from ...studies.radius import CrossValidation
from . import facts
from .radius import radius_part, search_radius
from .script import reproducing_code

FIGURE_HEIGHT = 330
LEGEND_HEIGHT = 14
MOST_COEFFICIENTS = 100
STRESS_TITLES = {
    "covariate_shift": "Random covariate shift",
    "adversarial_shift": "Worst covariate shift",
    "label_noise": "Label noise",
}
METHODS = {
    "radius": "A larger ε guards against more, but fits the data less closely. Each radius is "
    "judged on rows that its model did not see.",
    "risk": "The model stays fixed while the adversary's budget grows. The ordinary fit, which "
    "ignores the adversary, is there to compare.",
    "adversary": "Each mark is a row, and its arrow is the loss that the worst case adds. "
    "Any ringed rows could instead be made wrong, all together, within the budget.",
    "stress": "Both fits are trained on four fifths of the rows and scored on the rest, five "
    "times over. A winner is clear beyond two standard errors.",
    "shift": "Both fits are judged on rows that training never saw. The guarantee covers those "
    "rows only if their distance from the training rows is at most ε.",
}

Part = tuple[words.Verdict, Sequence[Any], Sequence[sheets.Sheet]]
"""A verdict, with the figures and tables that bear it out."""


class Section(NamedTuple):
    title: str
    method: str
    verdict: words.Verdict
    figures: Sequence[Markup] = ()
    tables: Sequence[sheets.Sheet] = ()


def report_page(
    case: Case,
    *,
    with_shift: bool,
    search: CrossValidation | None = None,
    progress: ProgressCallback | None = None,
) -> str:
    """A study that cannot be done on this data says why, and the others still appear.

    `search` is the cross-validation that chose ε, if one did.
    """
    stages = 4 + len(STRESS_TITLES) + with_shift
    first_stage = _stage(progress, 0, stages)
    is_chosen = False
    with suppress(ValueError, CertificationError):  # the radius section will say why
        search = search or search_radius(case, first_stage)
        is_chosen = search.eps == case.solution.problem.eps  # perhaps in the Radius view
    case = replace(case, validated=case.validated or is_chosen)
    plan: list[tuple[str, str, Callable[[ProgressCallback], Part]]] = [
        ("Choosing the radius", "radius", partial(radius_part, case, search)),
        ("Risk against the radius", "risk", partial(_risk, case)),
        ("What the adversary uses", "adversary", partial(_usage, case)),
        *((title, "stress", partial(_strain, case, name)) for name, title in STRESS_TITLES.items()),
        *[("A real shift", "shift", partial(_shift, case))] * with_shift,
    ]
    models = case.models(first_stage)
    sections, done = [], {}
    for k, (title, kind, study) in enumerate(plan, 1):
        method = "" if kind in done else METHODS[kind]
        try:
            verdict, figures, tables = study(_stage(progress, k, stages))
            sections.append(Section(title, method, verdict, list(map(_embedded, figures)), tables))
            done[kind] = True
        except (ValueError, CertificationError) as refusal:
            verdict = words.Verdict("This could not be done:", plain_message(refusal))
            sections.append(Section(title, "", verdict))
    code = reproducing_code(
        case,
        case.fit(),
        list(STRESS_TITLES) if "stress" in done else [],
        case.real_shift() if "shift" in done else None,
        radius_study="radius" in done,
    )
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined
    )
    return environment.get_template("report.html").render(
        data=case.data,
        headline=facts.headline(case),
        data_sheets=facts.data_sheets(case),
        model_sheets=facts.model_sheets(case, is_chosen),
        model_remarks=facts.model_remarks(case),
        coefficients=sheets.coefficient_sheet(models, MOST_COEFFICIENTS, digits=5),
        sections=sections,
        code=code,
        made=f"wdro-explorer {version('wdro-explorer')}, {date.today().isoformat()}",
        style=style,
        library=bokeh_library(),
    )


def _risk(case: Case, progress: ProgressCallback) -> Part:
    risks = case.risks(progress)
    return words.about_risks(risks), _drawn(RiskPicture(), risks), [sheets.risk_sheet(risks)]


def _usage(case: Case, progress: ProgressCallback) -> Part:
    usage = case.usage(progress)
    tables = [*sheets.row_sheets(usage), sheets.feature_sheet(usage)]
    return words.about_usage(usage), _drawn(UsagePicture(), usage), tables


def _strain(case: Case, stress: str, progress: ProgressCallback) -> Part:
    strain = case.strain(stress, progress)
    return words.about_strain(strain), _drawn(StressPicture(), strain), []


def _shift(case: Case, progress: ProgressCallback) -> Part:
    shift = case.real_shift(progress)
    verdict = words.about_shift(shift)
    if shift.group is not None:
        # The summary must not show the hardest group without the others' outcome.
        text = " ".join([verdict.text, *words.tally(shift)])
        remarks = tuple(remark for remark in verdict.remarks if remark not in text)
        verdict = words.Verdict(f"Holding out {shift.group} = {shift.chosen}:", text, remarks)
    elif case.second is not None:
        verdict = verdict._replace(remarks=(*verdict.remarks, *words.second_file(case.second)))
    return verdict, _drawn(ShiftPicture(), shift), sheets.shift_sheets(shift)


def _drawn(picture: Any, finding: Any) -> list[Any]:
    picture.draw(finding)
    return [figure for figure in picture.figures if figure.visible]


def _embedded(figure: Any) -> Markup:
    figure.update(sizing_mode="stretch_width", height=FIGURE_HEIGHT)
    figure.min_border_top = 5 if figure.above else LEGEND_HEIGHT  # level with its neighbour
    return embed(figure)


def _stage(progress: ProgressCallback | None, stage: int, stages: int) -> ProgressCallback:
    """A stage's own progress as a percentage of the whole, which never falls."""
    reached = 0.0

    def report(step: Progress) -> None:
        nonlocal reached
        reached = max(reached, step.done / max(step.total, 1))
        if progress:
            progress(Progress(int(100 * (stage + reached) / stages), 100))

    report(Progress(0, 1))
    return report
