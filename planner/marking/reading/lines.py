"""The layout of a written plan: step numbers, titles, comments, tables, and the report that `solve` prints."""

import re
from functools import lru_cache

from jugplan.display.words import jug_titles
from jugplan.marking.reading.meanings import number
from jugplan.marking.reading.phrases import PhraseReader
from jugplan.marking.reading.statements import (
    Action,
    Break,
    Count,
    Levels,
    NoPlan,
    PlainMoves,
    StatedLevel,
    Statement,
)
from jugplan.marking.reading.tables import Table
from jugplan.model import InputError
from jugplan.model.errors import quoted
from jugplan.reference.rules import successors

_STEP_NUMBER = re.compile(
    r"""[\s>#*_|•+-]*+ (?:
          (?:step|state) \s*+ \#? ([0-9]{1,9}) (?! [0-9] | \s*[,/] \s*[0-9] | \s+ [0-9.]+ \s* $ )     # Step 1
        | (?:move|case) \s*+ \#? ([0-9]{1,9}) (?= [*\s]*+ (?: [:)] | [.–—-] \s+ [^0-9\s] | $ ) )       # Move 1:
        | [(\[]? ([0-9]{1,9}) (?: \.[0-9]+: | [:)\]] (?=\s*\S) | \.(?![0-9]) )                         # 1.  1)  0.0:
        | ([0-9]{1,9}) (?= [\s,;|*>–—-]++ (?: [(\[] | (?!into|lit|gal|unit|step|moves|move\W*$) [a-z]{4} ) )  # 1 fill
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_NUMBERS = re.compile(r"[\s|]*+([0-9]{1,9})((?:[\s,;|]++[0-9.]{1,40})*+)[\s|]*+")
_COUNT = re.compile(r"\s*+(?:case #?[0-9]++:\s*+)?([0-9]{1,18})\s*+", re.IGNORECASE)
TWO_NUMBERS = re.compile(r"\s*+([0-9]{1,40})\s++([0-9]{1,40})\s*+")
_DECIMAL_COMMA = re.compile(r"[0-9][; \t]++[0-9]++,[0-9]|[0-9],[0-9]++[; \t]++[0-9]")
_NO_WORDS = re.compile(r"\s*+(?:(?:```|~~~)\w*+|sep=.|[-=_*|:+,;\"\s]*+)\s*+")
_MOVE_COLUMN = re.compile(r"\W*+move\W?(?:[,;\t]|  )", re.IGNORECASE)
_TRACE_ROW = re.compile(r"\s*+[0-9]++  (?=.*/)")
_TRACE_LEVEL = re.compile(r"([0-9]{1,40}(?:\.[0-9]{1,40})?)/[0-9.]++")
_NO_PLAN_FOUND = re.compile(r"(Unsolvable|Too long|Unknown): .* \([0-9.]++ s\)\.")
_WHOLE_ANSWER = re.compile(r"\W*+case\b|[^0-9]*\\boxed|\[\W*+(?:fill|empty|pour)[^]]*,[^]]*+]\W*+$", re.IGNORECASE)
_STARTS_OVER = (
    "attempt|tr[yi]|retry|again|another|alternat|second|2nd|new|plan|way|method|option|approach|idea|version|solution"
    "|answer|final|correct|fix|better|instead|wrong|mistake|oops|wait|actually|sorry|ignore|scratch|start|restart|or\\b"
)
_PLAIN_COMMENT = re.compile(rf"\s*+#\s*+(?=[a-z])(?!.*\b(?:{_STARTS_OVER}))")
_BOX = re.compile(r"\\boxed(.*\})")
_LIST_ITEM_GOES_ON = re.compile(r"[\s|]|[-*•] |\W*+[a-z0-9]")

Statements = tuple[Statement, ...]


class LineReader:
    """Reads one line after another, and remembers what the earlier ones mean for the next."""

    def __init__(self, phrases: PhraseReader) -> None:
        self._phrases, self._count = phrases, len(phrases.puzzle.capacities)
        self._begun = False  # Whether there has been a move, a state or the answer that there is no plan.
        self._passed_over = False  # Whether there were words that may have been meant as the plan.
        self._table: Table | None = None
        self._unused_headings = ""  # The table's headings, if they name jugs and no levels have followed yet.
        self._table_for = lru_cache(maxsize=20)(lambda keys: Table(keys, phrases))
        self._in_report = self._no_plan = self._counted = self._steps_are_headings = False
        self._after_states = self._after_numbered_move = False
        self._break: Break | None = None  # What stands between the last statement and the next.
        self._step: int | None = None
        self._step_is_state = False  # As in `State 2: (4, 5)`, which may share its number with a move.
        self._step_taken = False  # Whether a move or a state has followed that step number.
        self._ones = 0  # How many moves in a row were numbered `1.`, which Markdown shows as 1, 2, 3.
        self._place = self._unread = ""  # The line in hand, and why the first remark since a step number was not read.

    def read(self, place: str, part: str | PlainMoves | dict[str, str]) -> Statements:
        """The statements of a line, of a run of moves, or of a step that is given as a JSON object."""
        self._place = place
        if isinstance(part, dict):
            return self._in_context(self._row(self._table_for(tuple(part)), list(part.values())))
        return self._in_context((part,) if isinstance(part, PlainMoves) else self._statements(part))

    def end(self) -> None:
        if self._unread and self._step is None and not self._table:  # Only a list or a table may have remarks.
            raise InputError(self._unread)
        if self._passed_over and not self._begun:
            raise InputError("has no move and no state; for a plan of no moves, write []")
        self._check_headings_were_used()
        self._phrases.check_units()

    def _check_headings_were_used(self) -> None:
        """Jugs with no levels under them, as in `B A`, were probably meant as a move."""
        if self._unused_headings:
            raise InputError(f"cannot read {quoted(self._unused_headings)}; write a move with fill, empty or pour")

    def _in_context(self, statements: Statements) -> Statements:
        match statements:
            case [Levels(levels, "step"), *rest] if self._after_states:
                statements = (Levels(levels, "noted"), *rest)  # It may repeat the last of those states.
        kinds = list(map(type, statements))
        if not {Action, PlainMoves, Levels, NoPlan}.isdisjoint(kinds):
            self._begun = self._step_taken = True
        self._no_plan |= NoPlan in kinds
        self._ones = 0 if Break.SUMMARY in statements else self._ones
        if Levels in kinds:
            self._unused_headings = ""
        self._after_states = kinds.count(Levels) > 1
        moves = sum(isinstance(part, Action) and part.restates != "yes" for part in statements)
        if (moves or kinds.count(Levels)) > 1:
            statements = (Break.LINE, *statements)
        if statements and self._break is not None:
            statements, self._break = (self._break, *statements), None
        return statements

    def _statements(self, text: str) -> Statements:
        if _NO_WORDS.fullmatch(text):
            divides = re.match(r"```|---\s*+$", text) and self._step is None and not self._table
            self._break = max(self._break or Break.NONE, Break.TITLE if divides else Break.BLANK)
            return ()
        if text.lstrip().startswith(";") and not self._table and not self._phrases.has_move(text):
            return ()  # A planner's comment.
        if report := self._report(text):
            return report
        if self._table and (cells := self._table.cells(text)):
            try:
                return self._row(self._table, cells)
            except InputError:
                # The line may only happen to have as many commas or spaces as a row.
                is_row = " " not in self._table.delimiter and (", " not in text or any(map(str.isdigit, text)))
                if is_row and any(cells[1:]) and not Table.headed_by(text, self._phrases):
                    raise
        # Such headings would otherwise be taken for a comment or, as in `move,A,B`, for a move.
        is_hidden = ("#" in text and not self._phrases.has_move(text)) or (not self._begun and _MOVE_COLUMN.match(text))
        if is_hidden and (heading := self._table_heading(text)):
            return heading
        try:
            return self._sentence(text)
        except InputError as error:
            if self._in_report and text[0].isupper() and not self._phrases.begins_with("Verb", text):
                return ()  # The summary under a trace.
            if self._no_plan and not self._phrases.holds("AnyMove", text):
                return ()  # The reason why there is no plan.
            if statements := self._table_heading(text) or self._title(text) or self._remark(text, error):
                self._passed_over = True
                return statements
            raise

    def _row(self, table: Table, cells: list[str]) -> Statements:
        statements = table.statements(cells)
        if (step := table.step(cells)) is not None:
            self._count_step(step, statements)
        return statements

    def _count_step(self, step: int, statements: Statements = ()) -> None:
        """A rising number shows that the plan goes on, and a falling or repeated one that it begins again."""
        last, unread, taken, was_state = self._step, self._unread, self._step_taken, self._step_is_state
        self._step, self._unread, self._step_taken = step, "", False
        self._step_is_state = {Action, Levels}.intersection(map(type, statements)) == {Levels}
        if last is not None and (step < last or (step == last and taken and was_state == self._step_is_state)):
            self._break = Break.TITLE
        elif last is not None and step > last and taken:
            if unread:
                raise InputError(f"the steps go on after {unread}")
            self._break = Break.NONE
        elif self._break == Break.BLANK:
            self._break = None

    def _report(self, text: str) -> Statements:
        """A line of what `solve` prints: its trace's heading, a row of the trace, or that there is no plan."""
        if self._in_report and (row := _TRACE_ROW.match(text)):
            move, *cells = re.sub("[━╸╺]+", "", text[row.end() :]).rsplit(maxsplit=self._count)
            levels = [StatedLevel(None, number(match[1]) or 0) for match in map(_TRACE_LEVEL.fullmatch, cells) if match]
            if len(levels) == self._count:
                return (
                    *self._phrases.statements(move),
                    Levels(tuple(levels), "start" if move == "start" else "beside"),
                )
        if "#" in text and text.split() == f"# move {' '.join(jug_titles(self._phrases.puzzle))}".split():
            self._in_report = True
            return (Break.TITLE,)
        if outcome := _NO_PLAN_FOUND.fullmatch(text):
            if outcome[1] != "Unsolvable":
                raise InputError(f"solve ended with {quoted(outcome[1])}, so there is no plan to check")
            self._in_report = True
            return (NoPlan(),)
        return ()

    def _table_heading(self, text: str) -> Statements:
        if table := Table.headed_by(text, self._phrases):
            self._check_headings_were_used()
            self._table, self._unused_headings = table, text.strip() if table.needs_levels else ""
        return (Break.TITLE, *table.order) if table else ()

    def _title(self, text: str) -> Statements:
        bare = text.strip('*_ \t,;"')
        is_bold = text.strip().startswith("**") and text.strip().endswith("**")
        is_title = bare.startswith("#") or (not self._begun and (bare.endswith(":") or is_bold))
        step = _STEP_NUMBER.match(text)
        if not is_title or ((self._begun or step) and self._phrases.holds("Mention", bare)):
            return ()
        if (title := self._phrases.title(bare)) and step and step[1]:  # `Step 2: Make room` begins no new plan.
            self._count_step(int(step[1]))
            return (Break.BLANK, *title[1:])
        if title and self._phrases.holds("Steps", bare) and (remark := self._phrases.remark(bare)).counts:
            return (*title, remark._replace(numbers=(), levels=()))  # `Puzzle 12 in only 5 steps:` must be 5 steps.
        return title

    def _remark(self, text: str, error: InputError) -> Statements:
        """A sentence before or after the steps, which ends the plan above it as a title does; or one indented under a
        numbered step, which is an aside.
        """
        if self._step is not None and self._step_taken and text[0].isspace() and not _STEP_NUMBER.match(text):
            return (aside,) if (aside := self._phrases.aside(text)) else ()
        is_list_item = _STEP_NUMBER.match(text) or (self._begun and _LIST_ITEM_GOES_ON.match(text))
        if is_list_item or not (title := self._phrases.title(text)):
            return ()
        holds, refusal = self._phrases.holds, f"{self._place}: {error}"
        is_doubtful = holds("Doubt", text) or (not holds("Report", text) if self._begun else holds("Named", text))
        is_doubtful |= bool(self._phrases.puzzle.rule)  # `That is done by tilting` may turn a pour into a rule's move.
        self._unread = self._unread or refusal
        remark = self._phrases.remark(text, refusal if is_doubtful else "")
        # Before the steps, `4 litres in B` may be the goal or a capacity, and need not be a level.
        remark = remark._replace(what=f"{self._place} ({remark.what})", levels=remark.levels if self._begun else ())
        return (*title, remark)

    def _sentence(self, text: str) -> Statements:
        if self._phrases.puzzle.task.places and "." not in text and (numbers := _DECIMAL_COMMA.search(text)):
            raise InputError(f"cannot tell whether {quoted(numbers[0])} has a decimal comma; write a point, as in 2.5")
        if self._counted and self._count > 2 and (pair := TWO_NUMBERS.fullmatch(text)):
            text = f"{pair[1]} -> {pair[2]}"  # Some judges ask for each pour as two jug numbers.
        step, rest = self._without_step_number(text)
        if self._is_comment(text, step, rest):
            kind = Break.COMMENT if _PLAIN_COMMENT.match(text) else Break.TITLE  # It may be a Markdown heading.
            return (kind,) if text.lstrip().startswith("#") else ()
        if not self._begun and (opening := self._opening(text, step)):
            return opening
        statements = self._phrases.statements(rest.lstrip().lstrip("#"))
        self._passed_over = self._passed_over or text.strip(" \t[]()") != ""
        if (box := _BOX.search(text)) and self._phrases.holds("Risky", box[1]):
            if "\\boxed" in box[1] or self._phrases.holds("Risky", _BOX.sub("", text)):
                raise InputError("has steps in a \\boxed{} and more beside it, and check takes one plan")
            statements += (Break.TITLE,)
        if _WHOLE_ANSWER.match(text):
            return (Break.TITLE, *statements)
        if step is not None:
            is_one = text.startswith("1. ") and list(map(type, statements)).count(Action) == 1
            if is_one and self._ones and self._after_numbered_move and self._break is None:
                self._ones += 1
            else:
                self._count_step(step, statements)
                self._break, self._ones = Break.TITLE if self._ones > 1 else self._break, int(is_one)
            self._after_numbered_move = Action in map(type, statements)
            return statements
        match statements:
            case [Action() as action, *others] if self._after_numbered_move:
                self._after_numbered_move = False  # A numbered step may give its move again on a later line.
                return (action._replace(restates="perhaps"), *others)
        return statements

    def _is_comment(self, text: str, step: int | None, rest: str) -> bool:
        """A line after one `#` is a comment, unless it is a step that is written as a Markdown heading."""
        if not re.match(r"\s*+#(?![#0-9]|\s*+step\b)", text, re.IGNORECASE):
            return text.lstrip().startswith("//")
        if step is not None and (self._steps_are_headings or not self._begun):
            self._steps_are_headings = True
            return False
        if self._phrases.has_move(rest.lstrip("# ")):
            if step is not None:
                raise InputError(f"cannot tell whether {quoted(text)} is a step or a comment; put // before a comment")
            self._passed_over = True
        return True

    def _opening(self, text: str, step: int | None) -> Statements:
        """What a first line of numbers alone says: the capacities, the count that judges ask for, or -1 for no plan."""
        if text.strip() == "-1":
            return (NoPlan(),)
        is_state = step is not None or (text.lstrip().startswith(("(", "[")) and not any(map(str.isalpha, text)))
        task = self._phrases.puzzle.task
        may_be_step = sum(level < capacity for level, capacity in zip(task.start, task.capacities, strict=True)) < 2
        if task.rule:  # A rule's move may fill several jugs at once.
            may_be_step |= any(state == task.capacities for _, state in successors(task, task.start))
        if not (is_state or may_be_step) and (order := self._phrases.order(text)):
            return (order,)
        if (count := _COUNT.fullmatch(text)) and self._count > 1 and not self._counted:
            self._counted, self._passed_over = True, int(count[1]) != 0
            return (Count(int(count[1])),)
        return ()

    def _without_step_number(self, text: str) -> tuple[int | None, str]:
        if self._phrases.puzzle.rule and self._phrases.begins_with("Added", text):  # A rule may have a move `step 1`.
            return None, text
        numbers = _NUMBERS.fullmatch(text)
        has_one_more = numbers and len(re.findall("[0-9.]+", numbers[2])) == self._count
        if numbers and has_one_more and int(numbers[1]) in ((0, 1) if self._step is None else (self._step + 1,)):
            return int(numbers[1]), numbers[2].lstrip(" \t,;|")
        if (match := _STEP_NUMBER.match(text)) and not (self._count == 1 and text.lstrip().startswith(("(", "["))):
            return int(match[match.lastindex or 0]), text[match.end() :]
        return None, text
