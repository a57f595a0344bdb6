"""The base of every model: Param state that is always valid, and what is derived from it."""

import re
from collections.abc import Callable, Collection
from typing import Any, TypeVar

import param

Derived = TypeVar("Derived")
Memory = dict[str, tuple[tuple[Any, ...] | None, Any]]
LONGEST_MESSAGE = 700


class Settings(param.Parameterized):
    """Parameters that are checked together. A change that fails the check raises and is undone.

    Each parameter's `label` and `doc` become its control's label and one-line explanation.
    """

    def __init__(self, **values: Any) -> None:
        for unknown in values.keys() - set(self.names()):
            raise ValueError(f"{unknown} is not one of the settings {', '.join(self.names())}")
        self._memory: Memory = {}
        self._rehearsed: Memory = {}
        super().__init__(**values)
        self.param.update(self.adjustments(values))
        self.check()
        if self.names():
            self.param.watch(self._accept_or_undo, self.names())

    @classmethod
    def names(cls) -> list[str]:
        return [name for name in cls.param if name != "name"]

    def check(self) -> None:
        """Raise `ValueError` if the values, each valid alone, do not go together."""

    def adjustments(self, changed: Collection[str]) -> dict[str, Any]:
        """New values for other settings that the `changed` ones have left meaningless."""
        return {}

    def update(self, **values: Any) -> None:
        """Change several settings at once: all of them, or on an error none."""
        before = {name: getattr(self, name) for name in values}
        with param.parameterized.batch_call_watchers(self):
            try:
                self.param.update(values)
            except ValueError:
                self.param.update(before)
                raise

    def derive(self, slot: str, make: Callable[..., Derived], *inputs: Any) -> Derived:
        """`make(*inputs)`, computed again only when the inputs differ from last time."""
        for memory in (self._memory, self._rehearsed):
            known, result = memory.get(slot, (None, None))
            if known is not None and all(map(_same, known, inputs)):
                break
        else:
            result = make(*inputs)
        self._memory[slot] = inputs, result
        return result

    def _accept_or_undo(self, *events: param.parameterized.Event) -> None:
        try:
            if adjustments := self.adjustments({event.name for event in events}):
                self.param.update(adjustments)
            self.check()
        except ValueError:
            with param.parameterized.discard_events(self):
                self.param.update({event.name: event.old for event in events})
            raise


def plain_message(error: Exception) -> str:
    """An error's text as a sentence, without Param's preamble of class names."""
    text = re.sub(r"^\w+ parameter '\w+\.(\w+)'", r"\1", str(error))
    if len(text) > LONGEST_MESSAGE:  # it quotes an absurd value
        return text[:LONGEST_MESSAGE] + "…"
    return text if text.endswith((".", "?")) else text + "."


def _same(first: Any, second: Any) -> bool:
    plain = (str, int, float)
    return first is second or (
        isinstance(first, plain) and isinstance(second, plain) and first == second
    )
