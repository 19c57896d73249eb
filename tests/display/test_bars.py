"""The trace on a terminal, and off it."""

import contextlib
import io
import os
import subprocess

import pytest
from rich.cells import cell_len
from rich.console import Console
from rich.text import Text
from support import COMMAND, needs_posix, run

from jugplan import Goal, InputError, Move, Puzzle
from jugplan.display.bars import bar_lines
from jugplan.marking.check import check_plan
from jugplan.reference.search import best_plan


def shown(puzzle, plan=None, width=80, every_move=False, **settings):
    console = Console(
        **{"width": width, "force_terminal": True, "color_system": None, "file": io.StringIO()} | settings
    )
    lines = bar_lines(puzzle, best_plan(puzzle.task) if plan is None else plan, console, every_move)
    return [Text.from_ansi(line).plain for line in lines]


def test_bars_are_to_one_scale():
    assert shown(Puzzle([4, 9], Goal(target=5))) == [
        "#  move      jug 0         jug 1",
        "0  start              0/4                     0/9",
        "1  fill 1             0/4  ━━━━━━━━━━━━━━━━━━ 9/9",
        "2  pour 1 0  ━━━━━━━━ 4/4  ━━━━━━━━━━         5/9",
    ]


def test_a_drop_shows_and_so_does_its_lack():
    last = shown(Puzzle([10**6, 1], Goal(target=10**6 - 1), start=[1, 0]))
    assert "╸" in last[1]
    assert "━" * 23 + "╸" in last[-1]


@pytest.mark.parametrize("width", [50, 80, 200])
@pytest.mark.parametrize("colors", [None, "256"])
@pytest.mark.parametrize(
    "puzzle",
    [
        Puzzle([7]),
        Puzzle([31.5, 2.25, 0]),
        Puzzle([10**15, 10**15 - 1, 7]),
        Puzzle([3, 5], names=["水" * 100, "[red]x"]),
        Puzzle(range(1, 65)),
    ],
    ids=["one", "decimals", "huge", "names", "many"],
)
def test_every_line_fits(puzzle, colors, width):
    plan = tuple(Move.fill(jug) for jug, capacity in enumerate(puzzle.capacities) if capacity)
    lines = shown(puzzle, plan, width, every_move=True, color_system=colors)
    assert max(map(cell_len, lines)) <= width
    assert all(f"{size}/{size}" in "".join(lines) for size in puzzle.capacities if size)


def test_unused_jugs_make_way():
    lines = shown(Puzzle(range(1, 65), Goal(target=64)))
    assert lines[0].split() == ["#", "move", "jug", "63"]
    assert "58 more" in lines[-1]


def test_names_are_not_markup():
    assert "fill [red]x:smile:" in shown(Puzzle([3], Goal(target=3), names=["[red]x:smile:"]), color_system="256")[-1]


def test_a_terminal_without_unicode():
    file = io.TextIOWrapper(io.BytesIO(), encoding="ascii")
    assert "".join(shown(Puzzle([3, 5], Goal(target=4), names=["x" * 99, "y"]), file=file)).isascii()


def test_a_copied_trace_reads_back_unless_it_is_abbreviated():
    puzzle = Puzzle([101, 97], Goal(target=50))
    assert check_plan(puzzle, "\n".join(shown(puzzle, every_move=True, color_system="256"))).plan == best_plan(
        puzzle.task
    )
    with pytest.raises(InputError, match="106 more moves"):
        check_plan(puzzle, "\n".join(shown(puzzle)))


def on_terminal(*arguments):
    ours, theirs = os.openpty()
    output = b""
    with subprocess.Popen([*COMMAND, *arguments], stdout=theirs, env=os.environ | {"TERM": "xterm", "COLUMNS": "80"}):
        os.close(theirs)
        with contextlib.suppress(OSError):
            while chunk := os.read(ours, 65536):
                output += chunk
    os.close(ours)
    return output.decode()


@needs_posix
def test_the_command_abbreviates_only_on_a_terminal():
    arguments = ["solve", "101", "97", "--target", "50"]
    brief, whole, piped = on_terminal(*arguments), on_terminal(*arguments, "--all"), run(*arguments).stdout
    assert [text.count("/101") for text in (brief, whole, piped)] == [41, 147, 147]
    assert "━" in brief
    assert "106 more moves; --all shows them" in brief
    assert piped.replace("\n", "").isprintable()
    assert piped.replace("×", "").replace("−", "").isascii()


def test_an_equation_is_readable_where_the_terminal_is_not_utf8(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    assert "6 = 2x9 - 3x4 is the cheapest way" in on_terminal("solve", "4", "9", "--target", "6")
