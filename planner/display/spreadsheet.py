"""Tables as CSV, in which users' text stays text."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any

from jugplan.display.tables import printable
from jugplan.formats.results import json_text


def csv_text(rows: Sequence[Mapping[str, Any]]) -> str:
    columns = list({name: None for row in rows for name in row})
    text = io.StringIO()
    table: list[Iterable[Any]] = [columns, *(map(row.get, columns) for row in rows)]
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_csv_value, row) for row in table)
    return text.getvalue()


def _csv_value(value: Any) -> Any:
    if value is None or isinstance(value, int | float | Decimal):
        return value
    text = printable(value if isinstance(value, str) else json_text(value))
    # A spreadsheet would run this as a formula, even in quotes. A leading apostrophe marks it as text.
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
