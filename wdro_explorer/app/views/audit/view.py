"""The Audit view: four pictures of one model, of which only the one on show is computed."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from markupsafe import Markup

from ....models.audit import AuditModel
from ....models.audit_case import Case, RealShift, Usage
from ....plots.audit import sheets, words
from ....plots.audit.curves import RiskPicture, StressPicture
from ....plots.audit.shift import ShiftPicture
from ....plots.audit.usage import UsagePicture
from ....problem.progress import ProgressCallback
from ....studies.dataset import Dataset
from ....studies.files.encoding import read_like
from ...exploration import Exploration
from ...problem_fields import problem_fields
from ...view import View
from ...widgets.control import button
from ...widgets.dropper import Dropper
from ...widgets.field import Field
from ...widgets.layout import box
from ...widgets.readout import Readout, table, table_row, tag
from ...worker import Job, Worker
from . import controls
from .downloads import download_buttons

PICTURES = {
    "risk": RiskPicture,
    "adversary": UsagePicture,
    "stress": StressPicture,
    "shift": ShiftPicture,
}
MOST_COEFFICIENTS = 14


class Frame(NamedTuple):
    picture: str
    finding: Any
    verdict: words.Verdict
    sheets: list[sheets.Sheet]


class AuditView(View):
    Model = AuditModel
    idle_settings = frozenset({"gamma", "anchor"})

    def __init__(self, exploration: Exploration, model: AuditModel) -> None:
        super().__init__(exploration, model)
        self.frame: Frame | None = None
        self._pictures: dict[str, tuple[Any, list[Any]]] = {}
        self._stage = box("fill")
        self.tables, self.features, self.remarks = Readout(), Readout(), Readout(look="muted")
        self.tables.param.watch(self._hover_on_tables, "hovered")
        self.features.param.watch(self._hover_on_tables, "hovered")
        self.finite_kappa = button("", "Let labels or targets change.", self._use_kappa, "primary")
        penguins = button("Penguins by island", "A real shift to look at.", self._show_penguins)
        penguins.css_classes = ["push"]
        self._drop_zone = Dropper("Second file", self.receive, self.complain)
        self._read_second: Job | None = None
        self._reader = Worker(self._take_upload, self._use_second, self.complain, lambda _: None)
        self.downloads = download_buttons(model, self.complain)

        picture = Field(model, "picture", controls.PICTURES, kind="segments", look="tabs")
        self.arrange(
            controls=[
                *problem_fields(exploration, "data"),
                *controls.picture_fields(model, self._real_shift),
                self._drop_zone,
                *controls.subject_fields(model, lambda: self.frame and self.frame.finding.fit),
                *problem_fields(exploration, "loss", "eps", "kappa", "p", "sigma"),
                Field(self.robust, "walled", shown=lambda: self.robust.walled),
            ],
            main=[box("toolbar", picture, penguins, self.finite_kappa), self._stage],
            aside=[
                self.tables,
                self.features,
                self.remarks,
                Readout(tag("h2", "DOWNLOAD")),
                box("toolbar", *self.downloads),
            ],
            other_fields=[picture],
        )

    def job(self) -> Job:
        return partial(_frame, self.model.case(), self.model.picture, self.model.stress)

    def draw(self, frame: Frame) -> None:
        before, self.frame = self.frame, frame
        picture, boxes = self._picture(frame.picture)
        picture.draw(frame.finding)
        for place, figure in zip(boxes, picture.figures, strict=True):
            place.visible = figure.visible
        if before is None or before.picture != frame.picture:
            self._stage.objects = boxes
            self.recolour()
        self.sentence.show(tag("b", frame.verdict.heading + " "), frame.verdict.text)
        remarks = (*controls.unused_settings(self.model), *frame.verdict.remarks)
        self.remarks.show(*(tag("p", remark, style="margin-top:6px") for remark in remarks))
        self.tables.show(*map(_table, frame.sheets))
        usage = self._usage()
        self.features.show(_table(sheets.feature_sheet(usage)) if usage else "")

    def sync(self) -> None:
        super().sync()
        shift = self._real_shift()
        kappa = shift and shift.audit.suggested_kappa
        self.finite_kappa.param.update(visible=bool(kappa), label=f"Use κ = {kappa or 1:g}")
        self._drop_zone.visible = self.model.picture == "shift" and self.model.source == "file"

    def receive(self, name: str, content: bytes) -> None:
        """Take a second file. One that cannot be read leaves everything as it was."""
        data = self.robust.dataset
        self._read_second = lambda _: read_like(data, content, name)
        self._reader.request()

    def _take_upload(self) -> Job:
        job, self._read_second = self._read_second, None
        assert job is not None
        return job

    def _use_second(self, second: Dataset) -> None:
        self.model.update(second=second, source="file", picture="shift")

    def _picture(self, name: str) -> tuple[Any, list[Any]]:
        if name not in self._pictures:
            picture: Any = PICTURES[name]()
            self._pictures[name] = picture, [box("fill", figure) for figure in picture.figures]
            if isinstance(picture, UsagePicture):
                picture.focus.on_change("tags", self._on_tags(self._focus_row))
                picture.feature_focus.on_change("tags", self._on_tags(self._focus_feature))
        return self._pictures[name]

    def _real_shift(self) -> RealShift | None:
        return self.frame.finding if self.frame and self.frame.picture == "shift" else None

    def _usage(self) -> Usage | None:
        return self.frame.finding if self.frame and self.frame.picture == "adversary" else None

    def _use_kappa(self) -> None:
        if (shift := self._real_shift()) and shift.audit.suggested_kappa:
            self.robust.kappa = shift.audit.suggested_kappa

    def _show_penguins(self) -> None:
        defaults = {name: self.robust.param[name].default for name in self.robust.names()}
        self.robust.update(**defaults | {"data": "penguins", "eps": 0.03, "kappa": 1.0})
        island = {"source": "group", "group": "island", "held_out": "Dream"}
        self.model.update(picture="shift", subject="robust", **island)

    def _on_tags(self, focus: Callable[[Usage, int], None]) -> Callable[..., None]:
        def changed(attr: str, old: list[int], new: list[int]) -> None:
            if usage := self._usage():
                with self.batched():
                    focus(usage, int(new[0]) if new else -1)

        return changed

    def _focus_row(self, usage: Usage, row: int) -> None:
        self._picture("adversary")[0].highlight(row)
        self.tables.show(*(_table(sheet, row) for sheet in sheets.row_sheets(usage, row)))

    def _focus_feature(self, usage: Usage, feature: int) -> None:
        self._picture("adversary")[0].highlight_feature(feature)
        self.features.show(_table(sheets.feature_sheet(usage), feature))

    def _hover_on_tables(self, _: Any) -> None:
        if self._usage():
            picture = self._picture("adversary")[0]
            with self.batched():
                picture.highlight(self.tables.hovered)
                picture.highlight_feature(self.features.hovered)


def _frame(case: Case, picture: str, stress: str, progress: ProgressCallback) -> Frame:
    if picture == "adversary":
        usage = case.usage(progress)
        return Frame(picture, usage, words.about_usage(usage), sheets.row_sheets(usage))
    if picture == "stress":
        strain = case.strain(stress, progress)
        return Frame(picture, strain, words.about_strain(strain), [sheets.strain_sheet(strain)])
    if picture == "shift":
        shift = case.real_shift(progress)
        return Frame(picture, shift, words.about_shift(shift), sheets.shift_sheets(shift))
    risks = case.risks(progress)
    tables = [sheets.risk_sheet(risks), sheets.coefficient_sheet(risks.models, MOST_COEFFICIENTS)]
    return Frame(picture, risks, words.about_risks(risks), tables)


def _table(sheet: sheets.Sheet, focus: int | None = None) -> Markup:
    rows = [
        table_row(cells, data_number=key)
        if isinstance(key, str)
        else table_row(cells, data_row=key, kind="focus" if key == focus else "")
        for key, cells in sheet.lines.items()
    ]
    title = "".join(letter.upper() if letter.isascii() else letter for letter in sheet.title)
    return table(title, rows, sheet.header) if rows else Markup()
