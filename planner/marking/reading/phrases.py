"""Cut one line of a written plan into tokens, and match them against the grammar."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import pairwise
from string import ascii_lowercase

from jugplan.marking.reading.arranging import Found, arranged
from jugplan.marking.reading.grammar import AXES, GRAMMAR, NUMBER_WORDS, ORDINALS
from jugplan.marking.reading.matching import END, Matches, Node, Pattern, compile_rules
from jugplan.marking.reading.meanings import Sentence, number
from jugplan.marking.reading.statements import Action, Break, Jug, Levels, Order, Remark, Statement
from jugplan.model import InputError, Puzzle
from jugplan.model.errors import quoted

_TOKEN = re.compile(
    r"""(?P<arrow> [-=–—]{1,9}> | [→⇒⟶⟹➔➜➡] | \\(?:to|x?(?:long)?rightarrow)\b )
      | (?P<layout> \\(?:text\w*|mathrm|boxed|left|right|quad|[,;()\[\]\\ ]) | [,;]{9,}(?=[,;]) )
      | (?: [0-9]+ | (?<=[\s(\[,=]) ) \.[0-9]+ | [0-9]+ | <- | // | \.\.\. | (?<=[a-z])['’]s\b | [^\W0-9_]+ | \S""",
    re.VERBOSE | re.IGNORECASE,
)
_CAMEL_CASE = re.compile(r"(?=.*[a-z][A-Z])[A-Za-z]++")
_CAMEL_CASE_PART = re.compile(r"[A-Z](?=(?:in)?to[A-Z])|[A-Z]?[a-z]+|[A-Z]")
_VOCABULARY = frozenset([*re.findall(r"\b[a-z]+\b", GRAMMAR), *ORDINALS, *NUMBER_WORDS])
_MARKUP = frozenset("*_`\"'‘’“”${}\ufe0f")
_PUNCTUATION = _MARKUP | {*".:!|()[]-+=>•·↓", "->"}
_SAME = {"–": "-", "—": "-", "’s": "s", "'s": "s"}
_ANY_NUMBER = "<number>"
_MOVES = ("fill", "empty", "pour", "pair", "added")
_KIND_WORD = re.compile("[a-z]+|-")
_Phrases = tuple[tuple[str, ...], ...]
_LONGEST_REMEMBERED = 600
_BRACKETS = re.compile(r"(\([^()]*\)|\[[^\[\]]*\])")
_CLAUSE = re.compile(r"(?<=[.!;,])(?=(\W*\s.+?)(?:[.!](?!\w)|$))")  # From a punctuation mark to the sentence's end.
_OTHER_NUMBER = re.compile(  # Ways to write a number that we do not read, such as `sixty`, `a dozen`, `VII` and `-4`.
    r"(?<![^\W_])(?:(?:twen|thir|for|fif|six|seven|eigh|nine)t(?:y|ieth)\w*|[a-z]*(?:teenth|hundred|thousand|illion)\w*"
    r"|eleventh|twelfth|penultimate|last (?:\w+ )?but|single|couple|pair|dozens?|half|quarters?|thirds|double|triple"
    r"|nought|nil|minus|[ivx]{2,}|v|x(?= steps| moves)|a (?:litre|liter|gallon|pint|quart)|[-−][0-9]+)(?![^\W_])",
    re.IGNORECASE,
)
CHANGES_PLAN = re.compile(
    r"\b(?:repeat\w*|twice|thrice|times|reversed?|backwards?|undo|redo|skip|omit|swap|instead|wrong|halfway)\b"
    r"|\d ?[x×](?! ?\d)|(?<!\d)[x×] ?\d",
    re.IGNORECASE,
)
"""Free text with one of these words cannot be passed over."""


@lru_cache(maxsize=8)
def _rules(
    count: int, names: _Phrases, kept: frozenset[str], forms: frozenset[tuple[str, int, bool]], details: _Phrases
) -> dict[str, Pattern]:
    """`forms` describes a rule's moves. `lower 0 1 13` has the form ("lower", 2, True): two jugs and then a detail."""
    words = {
        "NUMBER": [_ANY_NUMBER, *(word for word in kept if number(word) is not None)],
        "LETTER": "" if names else ascii_lowercase[:count],
        "ORDINAL": ORDINALS[:count],
        "AXIS": AXES[:count] if count <= len(AXES) else (),
    }
    terminals = {terminal: [(word,) for word in choices] for terminal, choices in words.items()}
    kinds = [tuple(_KIND_WORD.findall(kind)) for kind, _, _ in forms]
    added = " | ".join(
        f"kind=({' '.join(map(repr, _KIND_WORD.findall(kind)))}) '('? jug=Jug (','? jug=Jug){{{jugs - 1}}}"
        + (" ','? detail=DETAIL" if has_detail else "")
        for kind, jugs, has_detail in forms
    )
    grammar = GRAMMAR.replace("OTHERS", str(count - 1)).replace("ADDED", added or "KIND")
    return compile_rules(
        grammar, {"NAME": names, "KIND": kinds, "DETAIL": details, "RULE": [()] if forms else [], **terminals}
    )


class PhraseReader:
    """Reads the lines of one puzzle's plans."""

    def __init__(self, puzzle: Puzzle, check_time: Callable[[], None]) -> None:
        self.puzzle, names, self._check_time = puzzle, puzzle.names or (), check_time
        self._ignored = _MARKUP.difference(*names)
        self._added = puzzle.task.rule.moves if puzzle.task.rule else ()
        forms = frozenset((move.kind, len(move.jugs), move.detail is not None) for move in self._added)
        details = {str(move.detail) for move in self._added if move.detail is not None}
        # A word in a name or a rule's move, and `one` in `the big one`, is never split or taken for just a number.
        own_words = " ".join(["one", *names, *details, *(kind for kind, _, _ in forms)])
        self._kept = frozenset(match[0].casefold() for match in _TOKEN.finditer(own_words))
        self._names = self._phrases(names)
        self._rules = _rules(len(puzzle.capacities), self._names, self._kept, forms, self._phrases(details))
        units = {word for word in _VOCABULARY if self._match("Unit", (word, END), 0)}
        self._unit_words = units - {"unit", "units", *ascii_lowercase[: len(puzzle.capacities)]}
        self.units: dict[str, str] = {}  # Those met so far, by first letter, which all spellings of a unit share.
        # Long plans repeat their lines, or at least the shape of their lines with other numbers.
        self._remembered = lru_cache(maxsize=500)(self._statements)
        self._remembered_matches = lru_cache(maxsize=500)(self._longest_matches)

    def statements(self, text: str) -> tuple[Statement, ...]:
        """Raises InputError, with the words at fault, unless the whole line is understood."""
        return self._remembered(text) if len(text) < _LONGEST_REMEMBERED else self._statements(text)

    def title(self, text: str) -> tuple[Statement, ...]:
        """Free text as a title, with the jugs that it defines; nothing if the text may be part of the plan."""
        line = self._sentence(text)
        if CHANGES_PLAN.search(text) or any(self._find("Risky", line.shape)):
            return ()
        definitions = [line.jug(node.children[0]) for node in self._find("Definition", line.shape)]
        return (Break.SUMMARY if {"answer", "summary"} & set(line.words) else Break.TITLE, *definitions)

    def remark(self, text: str, refusal: str = "") -> Remark:
        """Free text as a remark on the whole plan, with the numbers in it. `refusal` is as in `Remark`."""
        line = self._sentence(text)
        claims = [node.children[0] for node in self._find("Claim", line.shape)]
        skipped = {at for node in claims if node.tag == "skip" for at in range(node.start, node.end)}
        words = [word for at, word in enumerate(line.words) if at not in skipped]
        for word in (*_OTHER_NUMBER.findall(text), *(word for word in words if any(map(str.isnumeric, word)))):
            if number(word.casefold()) is None and word.casefold() not in self._kept:  # Such as `sixty`, `05` or `½`.
                raise InputError(f"cannot read the number {quoted(word)}; write plain digits, or put // before it")
        counts = [line.number(node.parts["value"]) for node in claims if node.tag == "count"]
        # In `5 litres in a jug`, the `a` is not jug A.
        levels = (node for node in claims if node.tag == "level" and line.source(node.parts["jug"]) != "a")
        return Remark(
            quoted(text.strip()),
            refusal,
            numbers=tuple(value for value in map(number, words) if value is not None),
            levels=tuple(level for node in levels for level in line.stated(node.parts)),
            counts=(
                *counts,
                *(ORDINALS.index(word) + 1 for word in words if word in ORDINALS and word not in self._kept),
            ),
        )

    def aside(self, text: str) -> Remark | None:
        """Free text as a remark on one step, or None if it may hold a move, repeat one or change one."""
        shape, is_report = self._sentence(text).shape, self.holds("Report", text)
        harmless = {at for node in self._find("Harmless", shape) for at in range(node.start, node.end)}
        unsafe = ["Risky", "Renames", "Sum", *([] if is_report else ["Touches"])]
        if self._added or len(harmless) < len(shape) - 1 or any(self.holds(rule, text) for rule in unsafe):
            return None
        return self.remark(text)._replace(about="step" if is_report else "amount")

    def check_units(self) -> None:
        if len(units := self.units.values()) > 1 and not self._kept.issuperset(units):
            raise InputError(f"mixes the units {' and '.join(map(quoted, units))}; give every amount in one unit")

    def column(self, text: str) -> Jug | None:
        """The jug that a table's heading names, if any."""
        line = self._sentence(text)
        nodes = [Node("jug", 0, *match) for match in self._rules["Column"](line.shape, 0)]
        return line.jug(max(nodes, key=_named)) if nodes else None

    def order(self, text: str) -> Order | None:
        """The jugs, if the text only lists them all: by name as in `(B, A)`, or by capacity as in `5L 3L`."""
        match self._understood(text):
            case [Order() as order]:
                return order
            case [Levels(levels, "step" | "noted")] if len(levels) > 1:
                sizes = [size for jug, size in levels if not jug and not isinstance(size, str)]
                if sizes == list(self.puzzle.capacities):
                    return Order(tuple(Jug("index", jug) for jug in self.puzzle.task.jugs))
                if Counter(sizes) == Counter(self.puzzle.capacities):
                    return Order(tuple(Jug("size", size) for size in sizes))
        return None

    def has_move(self, text: str) -> bool:
        """Whether the text can be read, and has a move in it."""
        return Action in map(type, self._understood(text))

    def holds(self, rule: str, text: str) -> bool:
        return any(self._find(rule, self._sentence(text).shape))

    def begins_with(self, rule: str, text: str) -> bool:
        return bool(self._match(rule, self._sentence(text[:100]).shape, 0))

    def _find(self, rule: str, shape: tuple[str, ...]) -> Iterator[Node]:
        return (Node(rule, at, *match) for at in range(len(shape)) for match in self._match(rule, shape, at))

    def _match(self, rule: str, shape: tuple[str, ...], at: int) -> Matches:
        if at > _LONGEST_REMEMBERED:  # One long line can take seconds.
            self._check_time()
        return self._rules[rule](shape, at)

    def _understood(self, text: str) -> tuple[Statement, ...]:
        try:
            return self.statements(text)
        except InputError:
            return ()

    def _statements(self, text: str) -> tuple[Statement, ...]:
        line = self._sentence(text)
        match = self._remembered_matches if len(line.shape) < _LONGEST_REMEMBERED else self._longest_matches
        matches, stop = match(line.shape)
        if stop is not None:
            if len(text) < _LONGEST_REMEMBERED and (statements := self._with_aside(line, matches, stop)):
                return statements
            raise InputError(f"cannot read {quoted(text[line.spans[stop][0] :].strip())}; {self._advice(line, stop)}")
        found: list[Found] = []
        end, joined = 0, False
        for node, *rivals in matches:
            if found and "step" in node.parts and line.source(node.parts["step"]) == "1":
                raise InputError("may begin a second attempt; give one plan, and number it straight through")
            if node.tag in ("joiner", "aside"):
                joined |= node.tag == "joiner"
                continue
            statement = line.statement(node)
            if any(line.statement(rival) != statement for rival in rivals):
                raise InputError(f"{quoted(line.source(node))} can be read in two ways; use jug numbers")
            marks = text[line.spans[end - 1][1] if end else 0 : line.spans[node.start][0]]
            found.append(Found(statement, line.source(node), marks, joined, "->" in line.words[end : node.start]))
            end, joined = node.end, False
        return arranged(found)

    def _with_aside(self, line: Sentence, matches: list[list[Node]], stop: int) -> tuple[Statement, ...]:
        """Read the line without the brackets, sentence or clause that stopped the reading at token `stop`.

        That aside is put after the step that it follows. Returns () if there is none that can be passed over.
        """
        text, at = line.text, line.spans[stop][0]
        # The reading stops at the verb of `Pour B (now brimming) into A`, before the brackets that are at fault.
        is_in_move = bool(self._rules["Verb"](line.shape, stop))
        for found in (*_BRACKETS.finditer(text), *_CLAUSE.finditer(text)):
            (start, end), is_bracket = found.span(1), found.re is _BRACKETS
            before = [node.tag for node, *_ in matches if line.spans[node.start][0] < start]
            moves = sum(tag in _MOVES for tag in before) + (start > at)
            is_at_fault = at < end and (start <= at or (is_bracket and is_in_move))
            if is_at_fault and (moves or (is_bracket and "levels" in before)) and (aside := self.aside(found[1])):
                rest = self._statements(f"{text[:start]} {text[end:]}")
                later_moves = [n for n, part in enumerate(rest) if isinstance(part, Action)][moves:]
                place = min(later_moves, default=len(rest))
                return (*rest[:place], aside, *rest[place:])
        return ()

    def _sentence(self, text: str) -> Sentence:
        tokens = list(self._words(text))
        words, spans = [word for word, _ in tokens], [span for _, span in tokens]
        shape = [word if word in self._kept or number(word) is None else _ANY_NUMBER for word in words]
        for before, word in pairwise(words):
            if word in self._unit_words and (len(word) > 1 or number(before) is not None):
                self.units.setdefault(word[0], word)
        return Sentence(text, words, spans, (*shape, END), self._names, self.puzzle.capacities)

    def _phrases(self, texts: Iterable[str]) -> _Phrases:
        return tuple(tuple(word for word, _ in self._words(text)) for text in texts)

    def _words(self, text: str) -> Iterator[tuple[str, tuple[int, int]]]:
        for match in _TOKEN.finditer(text):
            word = "->" if match.lastgroup == "arrow" else match[0].casefold()
            if match.lastgroup == "layout" or word in self._ignored:
                continue
            if word not in _VOCABULARY and word not in self._kept and _CAMEL_CASE.fullmatch(match[0]):
                yield from ((part[0].lower(), part.span()) for part in _CAMEL_CASE_PART.finditer(text, *match.span()))
            else:
                yield _SAME.get(word, word), match.span()

    def _longest_matches(self, shape: tuple[str, ...]) -> tuple[list[list[Node]], int | None]:
        """The longest matches for each statement in turn, and where the reading stopped if it did not get through."""
        found: list[list[Node]] = []
        at, may_omit_verb = 0, True
        while shape[at] != END:
            nodes = [nodes[0] for _, nodes in self._match("Statement", shape, at)]
            if nodes := [node for node in nodes if may_omit_verb or node.tag != "pair"]:
                # A name comes before any other reading, so that a jug called `jug 1` is never taken for number 1.
                at, named = max((node.end, _named(node)) for node in nodes)
                longest = sorted(node for node in nodes if (node.end, _named(node)) == (at, named))
                # A name may hide the start of the next move.
                shorter = [node for node in nodes if named and node.end < at and node.tag in _MOVES]
                found.append(longest + [node for node in shorter if self._rules["NextMove"](shape, node.end)])
                may_omit_verb = longest[0].tag not in _MOVES
                gives_reason = longest[0].tag == "noplan" and shape[at] in ("because", "since", "as", *":(,.")
                if gives_reason and not any(self._find("AnyMove", shape)):
                    break  # The reason is not marked.
            elif shape[at] == "//" or (shape[at] == "#" and shape[at + 1] != _ANY_NUMBER):
                break
            elif shape[at] in _PUNCTUATION:
                at, may_omit_verb = at + 1, may_omit_verb or shape[at] in ".:(|"
            else:
                return found, at
        return found, None

    def _advice(self, line: Sentence, at: int) -> str:
        if "=" in line.shape and any(self._find("Sum", line.shape)):
            return "give the result without the sum"
        if self._added:
            example = next((move for move in self._added if move.kind == line.words[at]), self._added[0])
            return f"under a rule, write each move as `solve` does, such as `{example.text(self.puzzle.labels)}`"
        if self._rules["Verb"](line.shape, at):
            needed = "two jugs, from and to," if self._rules["PourVerb"](line.shape, at) else "one jug"
            return f"it must name {needed} among {jug_choices(self.puzzle)}"
        if line.shape[at] == _ANY_NUMBER:
            return "a state needs one level for each jug, and a move needs fill, empty or pour"
        return "write out each move with fill, empty or pour, and put // before a remark"


def _named(node: Node) -> int:
    """How many of its tokens are part of a jug's name."""
    return node.end - node.start if node.tag == "name" else sum(map(_named, node.children))


def jug_choices(puzzle: Puzzle) -> str:
    count = len(puzzle.capacities)
    if puzzle.names:
        return ", ".join(puzzle.names[:8]) + (", ..." if count > 8 else "")
    if count <= 2:
        return "0 (or A)" if count == 1 else "0 and 1 (or A and B)"
    return f"0 to {count - 1} (or A to {ascii_lowercase[:count][-1].upper()})"
