"""Distributions that the adversary makes of the data, and the audit that comes with each."""

from dataclasses import dataclass, field, fields
from enum import StrEnum
from typing import Any, NamedTuple

from numpy.typing import NDArray

from .checks import Array, Indices


class Regime(StrEnum):
    """How the worst case comes about."""

    NOTHING_MOVES = "nothing moves"
    FLIPS_ONLY = "flips only"
    ATTAINED = "attained"
    NOT_ATTAINED = "not attained"


class Atoms(NamedTuple):
    """Weighted points, each with the sample that its mass came from.

    `targets` are numeric (±1 for a classifier), or None where the problem has no targets.
    """

    features: Array
    targets: Any
    weight: Array
    source_index: Indices

    def take(self, which: Any) -> "Atoms":
        return Atoms._make(part if part is None else part[which] for part in self)


@dataclass(frozen=True, eq=False, kw_only=True)
class Distribution:
    """A finite distribution and its audit. Fields can also be read as `distribution["weight"]`.

    Attributes:
        sample_pts: The atoms' features and their targets, in the user's own labels.
        source_index: The sample that each atom's mass came from. This is the coupling.
        gamma_used: The γ of this member of the family Q_γ. None for an attained worst case.
        optimality_gap: `target_objective`, the worst-case loss, less `expected_loss`.
        transport_cost: The cost of the coupling, which bounds the distance from the data.
        certified: It lies in the ball and its loss is the worst case, within the tolerances.
        asymptotic: It is one member of a sequence that only approaches the worst case.
        atoms: The same points with numeric targets.
    """

    sample_pts: tuple[Array, NDArray[Any] | None] = field(repr=False)
    weight: Array = field(repr=False)
    source_index: Indices = field(repr=False)
    regime: Regime
    gamma_used: float | None
    kappa_used: float
    expected_loss: float
    target_objective: float
    optimality_gap: float
    transport_cost: float
    certified: bool
    asymptotic: bool
    atoms: Atoms = field(repr=False)

    def keys(self) -> list[str]:
        return [entry.name for entry in fields(self)]

    def __contains__(self, name: str) -> bool:
        return name in self.keys()

    def __getitem__(self, name: str) -> Any:
        if name not in self:
            raise KeyError(name)
        return getattr(self, name)
