"""Lets a value show itself, in a notebook or through `print`.

Python and Jupyter look for these methods on the value itself. The model knows nothing of how a value looks, so the
package's `__init__` sets `Displayable.presenter`.
"""

from collections.abc import Callable
from typing import Any, ClassVar, Protocol

from jugplan.model.amounts import Amount


class Presenter(Protocol):
    def terminal_text(self, value: object) -> str: ...

    def html(self, value: object) -> str: ...

    def sentences(self, value: object) -> str: ...

    def states(self, result: Any) -> tuple[tuple[Amount, ...], ...] | None: ...

    def json(self, result: Any) -> str: ...


class Displayable:
    presenter: ClassVar[Callable[[], Presenter]]

    def __str__(self) -> str:
        return Displayable.presenter().terminal_text(self)

    def _repr_html_(self) -> str:
        return Displayable.presenter().html(self)

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, str]:
        """A notebook stores text beside the table. The default, `repr`, could hold millions of moves."""
        return {"text/plain": Displayable.presenter().sentences(self)}
