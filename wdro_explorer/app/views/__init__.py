"""The views, in tab order. Each is imported only when someone opens it."""

from pkgutil import resolve_name
from typing import Any

VIEWS = {
    "worst_case": ("Worst case", "WorstCaseView"),
    "radius": ("Radius", "RadiusView"),
    "smoothing": ("Smoothing", "SmoothingView"),
    "sgd": ("SGD", "SgdView"),
    "audit": ("Audit", "AuditView"),
    "decisions": ("Decisions", "DecisionsView"),
    "files": ("Your data", "FilesView"),
}
"""The tab's title and the class, by the name of the module or package here that exports it."""


def view_class(name: str) -> Any:
    return resolve_name(f"{__name__}.{name}:{VIEWS[name][1]}")
