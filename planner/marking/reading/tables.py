"""A plan as a table: in Markdown, CSV or aligned columns, or as JSON objects with a key for each column."""

import csv
import re
from collections.abc import Sequence

from jugplan.marking.reading.phrases import CHANGES_PLAN, PhraseReader
from jugplan.marking.reading.statements import Jug, Order, Remark, Statement
from jugplan.model import InputError
from jugplan.model.errors import quoted

_HEADINGS = {
    "step": "step|steps|#|no|n|nr|number|index|step no|step #|step number|move #|move no|move number|",
    "move": "move|moves|action|actions|operation|op|type|action taken|instruction|next move|next action",
    "from": "from|source|src|jug|args|from jug|source jug",
    "to": "to|into|target|destination|dest|dst|to jug|target jug",
    "amount": "amount|amount moved|amount poured|poured|moved",
    "before": "before|state before|previous state|from state|current state",
    "state": "state|states|levels|jugs|after|state after|result|resulting state|new state|next state|to state",
    "remark": "note|notes|comment|comments|remark|remarks|explanation|reason|description|rule|rule applied",
}
_ROLES = {heading: role for role, headings in _HEADINGS.items() for heading in headings.split("|")}


class Table:
    """Reads a row by way of the line of text that says the same."""

    def __init__(self, headings: Sequence[str], reader: PhraseReader, delimiter: str = "") -> None:
        self._headings, self._reader, self.delimiter = headings, reader, delimiter
        self._count = len(reader.puzzle.capacities)
        self.order: tuple[Order, ...] = ()  # The order of the levels, if the headings give one.
        self._roles = [self._role(heading) for heading in headings]
        jugs = tuple(role for role in self._roles if isinstance(role, Jug))
        self.needs_levels = bool(jugs) and "move" not in self._roles
        if len(jugs) == self._count:
            self.order = (Order(jugs),)

    @classmethod
    def headed_by(cls, line: str, reader: PhraseReader) -> "Table | None":
        """The table that begins with this line, if the line is a row of headings."""
        for delimiter in "|" if line.lstrip().startswith("|") else ("|", "\t", ";", ",", "  ", " "):
            headings = _cells(line, delimiter) if delimiter in line else []
            while len(headings) > 2 and not headings[-1]:  # A spreadsheet may save many empty columns.
                headings.pop()
            if 1 < len(headings) < 100 and any(map(str.isalpha, line)) and not any(map(reader.has_move, headings)):
                table = cls(headings, reader, delimiter)
                roles = {heading: role for heading, role in zip(headings, table._roles, strict=True) if heading}
                unknown = [heading for heading, role in roles.items() if role == "unknown"]
                known = set(roles.values()) - {"unknown"}
                is_move = delimiter == " " and (reader.begins_with("AnyMove", line) or reader.begins_with("Pair", line))
                if is_move or any(reader.begins_with("Verb", heading) for heading in unknown):
                    return None
                may_have_text = delimiter != " " and (known & {"step", "move"} or not any(map(str.isdigit, roles)))
                if may_have_text and (len(known) > 1 or "move" in known) if unknown else len(known) > 1:
                    return table
        return None

    def cells(self, line: str) -> list[str] | None:
        """None if the line is not a row of this table."""
        cells = _cells(line, self.delimiter)
        if len(cells) > 1 and self.delimiter == "\t":  # Editors drop tabs at the end of a line.
            cells += [""] * (len(self._roles) - len(cells))
        width = len(self._roles)
        return cells[:width] if len(cells) >= width and not any(cells[width:]) else None

    def step(self, cells: Sequence[str]) -> int | None:
        cell = cells[self._roles.index("step")] if "step" in self._roles else ""
        return int(cell) if cell.isdecimal() and len(cell) < 10 else None

    def statements(self, cells: Sequence[str]) -> tuple[Statement, ...]:
        row: dict[str, str] = {}
        levels, remarks = [], []
        for role, heading, cell in zip(self._roles, self._headings, cells, strict=True):
            if not cell.strip("-–— "):
                continue
            if isinstance(role, Jug):
                levels.append((heading, cell))
            elif role == "remark" or (role == "unknown" and self._is_text(heading, cell)):
                if CHANGES_PLAN.search(cell):
                    raise InputError(f"cannot read {quoted(cell)}; write out each move in a row of its own")
                row["remark"] = cell if role == "remark" else row.get("remark", cell)
                column = f"the column {quoted(heading)}"
                if self._reader.puzzle.rule:  # Beside `pour A B`, the note `by tilting` would mean a rule's move.
                    remarks.append(Remark(column, f"{column} may change the moves; under a rule, remove it"))
                elif role == "unknown":
                    remarks.append(Remark(column))
            elif role == "unknown" or role in row:
                raise InputError(f"cannot tell what the column {quoted(heading)} holds; remove it or call it 'notes'")
            else:
                row[role] = cell
        move, states = self._move(row, bool(levels)), [row[role] for role in ("before", "state") if role in row]
        parts = [move, f"amount {row['amount']}" if row.get("amount", "0") != "0" else "", " -> ".join(states)]
        if len(levels) == self._count:
            parts.append(f"{'state' if move else ''} <{', '.join(level for _, level in levels)} >")
        else:
            parts += [f"{heading} = {level}," for heading, level in levels]
        try:
            return (*self.order, *remarks, *self._reader.statements(" ".join(parts)))
        except InputError:
            for cell in (move, *states):
                self._reader.statements(cell)  # Quote the writer's own cell, not our sentence.
            raise InputError(f"cannot read the levels or the amount in {quoted(', '.join(cells))}") from None

    def _is_text(self, heading: str, cell: str) -> bool:
        reader = self._reader
        return not (CHANGES_PLAN.search(heading) or reader.has_move(cell) or reader.begins_with("NotText", cell))

    def _move(self, row: dict[str, str], has_levels: bool) -> str:
        """The words for a row's move. They may be in the column for steps or for remarks."""
        step, move, remark = (row.get(role, "").strip("*") for role in ("step", "move", "remark"))
        step = step.removesuffix(".0").rstrip(".")
        move = " ".join(cell for cell in (step, move) if cell and not cell.isdigit())
        has_only_remark = row.keys() <= {"step", "remark"} and not has_levels
        if "move" not in self._roles and (has_only_remark or self._reader.has_move(remark)):
            move = remark
        if jugs := " -> ".join(row[role] for role in ("from", "to") if role in row):
            return f"{move.title()} {jugs}"  # With a capital, it does not pass as our own spelling.
        return move or ("start" if step == "0" else "")

    def _role(self, heading: str) -> str | Jug:
        words, bracket, rest = heading.partition("(")
        role = _ROLES.get(" ".join(re.findall(r"[^\W_]+|[#=]", words.casefold())))
        if bracket and role in ("state", "before", "step"):  # Such as `State (B, A)`.
            if order := self._reader.order(bracket + rest):
                self.order = (order,)
                return "state" if role == "step" else role
            if not re.match(r"x\W+y\b|[^,]*$", rest.casefold()):
                return "unknown"
        return self._reader.column(heading) or role or "unknown"


def _cells(line: str, delimiter: str) -> list[str]:
    if delimiter == "|":
        cells = line.strip().removeprefix("|").removesuffix("|").split("|")
    elif " " in delimiter:
        cells = re.split(f"{delimiter} *", line.strip())
    else:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=delimiter != "\t"), [])
    return [cell.strip() for cell in cells]
