"""Boxes, arranged by the classes in layout.css."""

from typing import Any

import panel as pn

from .control import HERE

LAYOUT = (HERE / "layout.css").read_text(encoding="utf-8")


def box(kind: str, *children: Any, **params: Any) -> Any:
    """For views: "fill" and "row" take the space left, "grid" has two columns, "toolbar" wraps,
    and "small" is a fixed-height place for a side figure."""
    return pn.Column(*children, css_classes=kind.split(), stylesheets=[LAYOUT], margin=0, **params)


def download(label: str, filename: str, make: Any) -> Any:
    """A button that downloads the file-like object which `make()` returns."""
    look = """
    .bk-btn { background: var(--paper) !important; border: 1px solid var(--grid) !important; }
    .bk-btn a { font: 13px/1.3 var(--font); color: var(--ink) !important; padding: 4px 9px; }
    """
    return pn.widgets.FileDownload(
        label=label, filename=filename, callback=make, margin=0, stylesheets=[look]
    )
