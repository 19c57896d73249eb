"""Match a list of tokens against a small grammar, and give every way in which it matches.

A rule is `Name: pattern`, and goes on over indented lines. In a pattern:

    word, '('   that token               A B     one after the other     A?      at most once
    Name        another rule             A | B   either                  A*      up to four times
    &A, !A      A is next, or is not     tag=A   a node of the result    A{n}    exactly n times

Any other line is a comment. No rule refers to itself and nothing repeats without bound, so the work for one match does
not grow with the length of the text.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple


class Node(NamedTuple):
    tag: str
    start: int
    end: int
    children: tuple["Node", ...]

    @property
    def parts(self) -> dict[str, "Node"]:
        return {child.tag: child for child in self.children}


Matches = set[tuple[int, tuple[Node, ...]]]
"""Where each match ends, and its tagged nodes."""
Pattern = Callable[[Sequence[str], int], Matches]
"""Takes the tokens and a position. The last token is always END, which no pattern passes."""

END = ""


def compile_rules(grammar: str, terminals: Mapping[str, Sequence[tuple[str, ...]]]) -> dict[str, Pattern]:
    """The pattern of each rule. A rule may use the rules above it, and the terminals, which are lists of phrases."""
    rules = {name: _one_of(phrases) for name, phrases in terminals.items()}
    rules["END"] = lambda tokens, at: {(at, ())} if tokens[at] == END else set()
    rules["WORD"] = lambda tokens, at: set() if tokens[at] == END else {(at + 1, ())}
    for name, body in re.findall(r"^(\w+):(.*(?:\n .*)*)", grammar, re.MULTILINE):
        symbols = re.findall(r"'\S+?'|\w+=?|\{\d+\}|\S", body + ")")
        rules[name] = _choice(symbols[::-1], rules)
    return rules


def _one_of(phrases: Sequence[tuple[str, ...]]) -> Pattern:
    known, lengths = set(phrases), {len(phrase) for phrase in phrases}
    return lambda tokens, at: {(at + n, ()) for n in lengths if at + n < len(tokens) and tokens[at : at + n] in known}


def _choice(symbols: list[str], rules: Mapping[str, Pattern]) -> Pattern:
    """Takes symbols off the end of the list, up to the closing bracket."""
    words, options = set(), []
    while True:
        if symbols[-2:-1] in (["|"], [")"]) and _is_word(symbols[-1]):  # Single words are looked up together.
            words.add(symbols.pop().strip("'"))
        else:
            parts = []
            while symbols[-1] not in ("|", ")"):
                parts.append(_item(symbols, rules))
            options.append(_sequence(parts))
        if symbols.pop() == ")":
            break

    def match(tokens: Sequence[str], at: int) -> Matches:
        found: Matches = {(at + 1, ())} if tokens[at] in words else set()
        for option in options:
            found |= option(tokens, at)
        return found

    return match


def _item(symbols: list[str], rules: Mapping[str, Pattern]) -> Pattern:
    symbol = symbols.pop()
    if symbol in ("!", "&"):
        ahead = _item(symbols, rules)
        return lambda tokens, at: {(at, ())} if bool(ahead(tokens, at)) == (symbol == "&") else set()
    tag, symbol = (symbol[:-1], symbols.pop()) if symbol.endswith("=") else ("", symbol)
    if symbol == "(":
        pattern = _choice(symbols, rules)
    else:
        pattern = _word(symbol.strip("'")) if _is_word(symbol) else rules[symbol]
    pattern = _tagged(tag, pattern) if tag else pattern
    if symbols[-1] in ("?", "*"):
        return _sequence([lambda tokens, at: pattern(tokens, at) | {(at, ())}] * (4 if symbols.pop() == "*" else 1))
    return _sequence([pattern] * int(symbols.pop()[1:-1])) if symbols[-1].startswith("{") else pattern


def _word(word: str) -> Pattern:
    return lambda tokens, at: {(at + 1, ())} if tokens[at] == word else set()


def _is_word(symbol: str) -> bool:
    return symbol.startswith("'") or (symbol.isalpha() and symbol.islower())


def _tagged(tag: str, pattern: Pattern) -> Pattern:
    return lambda tokens, at: {(end, (Node(tag, at, end, nodes),)) for end, nodes in pattern(tokens, at)}


def _sequence(parts: Sequence[Pattern]) -> Pattern:
    def match(tokens: Sequence[str], at: int) -> Matches:
        found: Matches = {(at, ())}
        for part in parts:
            found = {(end, before + nodes) for middle, before in found for end, nodes in part(tokens, middle)}
            if not found:
                break
        return found

    return parts[0] if len(parts) == 1 else match
