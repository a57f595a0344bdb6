"""Files to take away. Each is made on a thread, from the settings as they were at the click."""

import asyncio
import io
from collections.abc import Callable
from functools import partial
from typing import Any

import panel as pn

from ....models.audit import AuditModel
from ....models.audit_case import Case
from ....problem.errors import Cancelled
from ....problem.progress import Progress, ProgressCallback
from ....studies.files.export import to_csv, worst_case_table
from ...report.script import reproducing_code
from ...widgets.layout import download
from ...worker import is_served, scheduler

Maker = Callable[[ProgressCallback], bytes]


def download_buttons(model: AuditModel, complain: Callable[[Exception], None]) -> list[Any]:
    def report() -> Maker:
        return partial(_report, model.case(), model.has_real_shift)

    def table() -> Maker:
        return partial(_worst_case, model.case())

    def code() -> Maker:
        stresses = [model.stress] if model.picture == "stress" else []
        return partial(_code, model.case(), stresses, model.picture == "shift")

    return [
        _threaded("Report", "report.html", report, complain),
        _threaded("Worst case", "worst_case.csv", table, complain),
        _threaded("Python", "reproduce.py", code, complain),
    ]


def _report(case: Case, with_shift: bool, progress: ProgressCallback) -> bytes:
    from ...report.page import report_page

    return report_page(case, with_shift=with_shift, progress=progress).encode()


def _worst_case(case: Case, progress: ProgressCallback) -> bytes:
    data, problem = case.data, case.solution.problem
    return to_csv(
        worst_case_table(problem, case.worst(progress), data.target_name, data.row_numbers)
    )


def _code(case: Case, stresses: list[str], with_shift: bool, progress: ProgressCallback) -> bytes:
    shift = case.real_shift(progress) if with_shift else None
    return reproducing_code(case, case.fit(progress), stresses, shift, with_data=True).encode()


def _threaded(
    label: str, filename: str, capture: Callable[[], Maker], complain: Callable[[Exception], None]
) -> Any:
    async def make() -> io.BytesIO:
        document, schedule, shown = pn.state.curdoc, scheduler(), -1
        served = is_served(document)

        def progress(step: Progress) -> None:
            nonlocal shown
            if served and document.session_context is None:  # the user has left
                raise Cancelled
            share = 10 * (10 * step.done // max(step.total, 1))
            if schedule and share != shown:
                shown = share
                schedule(
                    lambda: button.disabled and button.param.update(label=f"{label}: {share}%")
                )

        button.disabled = True
        try:
            return io.BytesIO(await asyncio.to_thread(capture(), progress))
        except Cancelled:
            return io.BytesIO()
        except Exception as error:
            complain(error)
            raise
        finally:
            button.param.update(disabled=False, label=label)

    button = download(label, filename, make)
    return button
