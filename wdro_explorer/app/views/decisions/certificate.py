"""The proof that comes with each decision."""

from typing import Any

from markupsafe import Markup

from ....plots.numbers import short
from ....problem.distribution import Distribution
from ...widgets.readout import table, table_row, tag


def certificate(fit: Any, worst: Distribution, noun: str, cost: str = "cost") -> Markup:
    numbers = {
        "value": (f"Worst-case {cost} of this {noun}", fit.value),
        "lower_bound": (f"Proven: no {noun} is below", fit.lower_bound),
        "expected_loss": (f"Drawn worst case: {cost}", worst.expected_loss),
        "transport_cost": (f"… transport, of ε = {short(fit.problem.eps)}", worst.transport_cost),
    }
    mark = ("✓ certified", "good") if worst.certified else ("not certified", "bad")
    verdict = ["… recomputed from its atoms", tag("span", mark[0], kind=mark[1])]
    rows = [
        table_row([label, short(value, 6)], data_number=key)
        for key, (label, value) in numbers.items()
    ]
    return table("CERTIFICATE", [*rows, table_row(verdict, data_number="certified")])
