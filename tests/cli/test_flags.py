"""What holds for the flags of every command."""

import re

import pytest
from in_process import run


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("solve 3 7 --target 4 --target=2", "--target: takes one value, but got '4' and '2'; for either amount"),
        ("solve 3 7 --target 4 --tap --no-tap", "--tap: does not go with --no-tap"),
        ("check 3 7 --target 4 --plan a --plan b", "--plan: takes one value"),
        ("check-certificate a --time-limit 1 --time-limit 2", "--time-limit: takes one value"),
        ("generate -oa --output b", "--output: takes one value"),
        ("bench a --out b --out c", "--out: takes one value"),
        ("export 3 7 --target 4 --horizon 1 --horizon 2", "--horizon: takes one value"),
        ("explore 3 7 --start 0,0 --start 3,0", "--start: takes one value"),
        ("plans 3 7 --target 4 --count 1 --count 2", "--count: takes one value"),
        ("verify --encoding a --encoding b", "--encoding: takes one value"),
    ],
)
def test_two_values_for_one_flag_are_refused(tmp_path, arguments, message):
    done = run(*arguments.split(), cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith(f"jugplan: {message}")


def test_the_same_value_twice_and_repeatable_flags_are_accepted():
    done = run("explore", 3, 5, "--target", 4, "--target", 4, "--all", "--all", "--ban", "fill 0", "--ban", "empty 1")
    assert (done.returncode, done.stderr) == (0, "")


def sections(command):
    parts = re.split(r"(?m)^(\w[\w ]+):\n", run(command, "--help").stdout)[1:]
    return {
        title: re.findall(r"(?m)^  (?:-\w, )?(--[\w-]+)", text) for title, text in zip(*[iter(parts)] * 2, strict=True)
    }


def test_help_puts_a_flag_in_the_same_section_for_each_command():
    solve = sections("solve")
    assert list(solve) == ["Options", "The puzzle", "Limits", "The solver", "Output"]
    assert (solve["Options"], solve["Limits"]) == (
        ["--help"],
        ["--time-limit", "--memory-limit", "--max-moves", "--jobs"],
    )
    for command in ("check", "plans", "export", "explore", "verify", "generate"):
        found = sections(command)
        assert "--ban" in found["The puzzle"]
        assert "--time-limit" in found["Limits"]
        assert {"--json", "--output"} & set(found["Output"])
