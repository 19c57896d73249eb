"""The plan page and the state graph, in a real browser."""

import random
import re
import shutil
from dataclasses import replace
from html import escape
from pathlib import Path

import pytest
from support import GOAL_KINDS, WRITTEN_RULES, optimum, random_puzzles, random_variants

from jugplan import Goal, Move, Puzzle, Result, plan_page, state_graph
from jugplan.model.moves import all_moves
from jugplan.reference.replay import replay, verified_cost
from jugplan.reference.rules import meets_goal, move_cost, successors
from jugplan.reference.search import best_plan
from jugplan.solving import Rule, RuleMove

pytestmark = pytest.mark.slow

FOUR_NINE = Puzzle([4, 9], Goal(target=6))
DIE_HARD = Puzzle([3, 5], Goal(target=4), names=["small", "big"])
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
DESKTOP, UPRIGHT, SIDEWAYS, SMALL = (1280, 720), (390, 750), (844, 340), (320, 568)
FIND_ILLEGIBLE_TEXT = (Path(__file__).parent / "illegible_text.js").read_text(encoding="utf-8")

LONG_NAMES = [f"The stainless steel fermentation vessel in the old cellar, {side}" for side in ("north", "south")]
JAPANESE = ["とても大きな八リットルの水差し" * 3, "中くらいの五リットルの水差し", "小さな三リットルの水差し"]
HEBREW = Puzzle([3, 5], Goal(levels=[3, 4]), names=["קטן", "גדול"], ban=["pour קטן גדול"])
DECANTING = Puzzle([8, 5, 3], Goal(levels=[4, 4, 0]), start=[8, 0, 0], tap=False, drain=False)
PRICED = replace(DIE_HARD, prices={"fill *": 0.5, "pour big *": 10**15}, rates={"empty *": 2, "pour * *": 0.001})
AWKWARD = {
    "one jug": Puzzle([1], Goal(target=1)),
    "wassail bowl": Puzzle(
        [12, 5, 3, 12, 12, 12],
        Goal(levels=[None, None, None, 4, None, None]),
        names=["bowl", "five", "three", "A", "B", "C"],
        start=[12, 0, 0, 0, 0, 0],
        tap=False,
        drain=False,
    ),
    "huge": Puzzle([10**15 - 7 * jug for jug in range(12)], Goal(target=7)),
    "decimals": Puzzle([0.999999999999999, 0.000000000000007], Goal(target=0.999999999999992), minimize="poured"),
    "64 jugs": Puzzle(range(1, 65), Goal(total=3)),
    "Japanese": replace(DECANTING, names=JAPANESE),
    "Hebrew": HEBREW,
    "priced": PRICED,
    "long names": Puzzle([3, 5, 7], Goal(target=2, jugs=[1]), names=[*LONG_NAMES, "W" * 100], forbid=[[3, 0, 0]]),
}


@pytest.fixture(scope="module")
def tab():
    """One tab for all the tests, with its clock stopped."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("no chromium on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium, args=QUIET).new_page(offline=True)
        page.clock.install(time=0)
        page.clock.pause_at(3_600_000)
        yield page
        page.context.browser.close()


@pytest.fixture
def show(tab, tmp_path):
    """Open a puzzle's page. It must fetch nothing and raise nothing."""
    folder, trouble = tmp_path.as_uri(), []
    listeners = {
        "pageerror": lambda error: trouble.append(error),
        "console": lambda message: trouble.append(message.text),
        "request": lambda request: request.url.startswith(folder) or trouble.append(request.url),
    }

    def opened(puzzle, plan=None, *, status="optimal", trying=False, size=DESKTOP):
        plan = plan or best_plan(puzzle.task)
        cost = puzzle.task.objective.amount(verified_cost(puzzle.task, plan))
        file = tmp_path / f"{len(list(tmp_path.iterdir()))}.html"
        file.write_text(plan_page(puzzle, Result(status=status, plan=plan, cost=cost, found_by="bfs")), "utf-8")
        tab.emulate_media(reduced_motion="reduce" if trying else "no-preference")
        tab.set_viewport_size({"width": size[0], "height": size[1]})
        tab.goto(file.as_uri() + ("#try" if trying else ""))
        return tab

    for event, listener in listeners.items():
        tab.on(event, listener)
    yield opened
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert not trouble


def resize(page, size):
    page.set_viewport_size({"width": size[0], "height": size[1]})
    # The browser's own event comes with its next frame, and the test should not race it.
    page.evaluate("dispatchEvent(new Event('resize'))")


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def caption(page):
    return page.locator("#count, #headline, #advice").all_text_contents()


def taps_for(move):
    """Each tap is a jug's number or a button's id."""
    return list(move.jugs) if move.kind == "pour" else [*move.jugs, move.kind]


def tap(page, *turns):
    """Make each turn's taps. Returns the levels and the caption after each turn."""
    script = """turns => turns.map(taps => {
        const all = selector => [...document.querySelectorAll(selector)];
        for (const tap of taps) (document.getElementById(tap) ?? all(".cell")[tap]).click();
        return ["#stage .level", "#count, #headline, #advice"].map(part => all(part).map(item => item.textContent));
    })"""
    return page.evaluate(script, list(turns))


def levels(page):
    return page.locator("#stage .level").all_text_contents()


def current(page):
    return page.locator("#moves [aria-current] .number").text_content()


# Watching the plan


def test_the_keyboard_steps_through_the_references_states(show):
    page = show(FOUR_NINE)
    for step, state in enumerate(replay(FOUR_NINE.task, best_plan(FOUR_NINE.task)), start=1):
        assert "Goal reached" not in page.text_content("#caption")
        page.keyboard.press("ArrowRight")
        page.clock.run_for(2200)
        assert (current(page), levels(page)) == (str(step), list(map(str, state)))
    assert "Goal reached" in page.text_content("#caption")
    assert page.locator(".won .level").all_text_contents() == ["6"]
    for key, step in [("ArrowRight", "8"), ("ArrowLeft", "7"), ("Home", "0"), ("ArrowLeft", "0"), ("End", "8")]:
        page.keyboard.press(key)
        assert current(page) == step


def test_play_pause_and_replay(show):
    page = show(FOUR_NINE)
    page.click("#play")
    page.clock.run_for(3200)
    assert (current(page), page.text_content("#play")) == ("2", "Pause")
    assert float(page.get_attribute(".stream", "width")) > 0
    assert levels(page) == ["0", "9"]
    page.keyboard.press("Space")
    paused = page.inner_html("#stage")
    assert (levels(page), float(page.get_attribute(".stream", "width"))) == (["4", "5"], 0)
    page.clock.run_for(3000)
    assert (page.inner_html("#stage"), page.text_content("#play")) == (paused, "Play")
    for key in ("+", "+", "Space"):
        page.keyboard.press(key)
    page.clock.run_for(3500)
    assert (levels(page), page.text_content("#play")) == (["4", "6"], "Replay")
    page.click("#play")
    page.clock.run_for(100)
    assert current(page) == "1"


def test_the_move_list_and_what_a_screen_reader_gets(show):
    page = show(FOUR_NINE)
    assert page.get_by_role("listitem").count() == 9
    page.get_by_role("button", name="3 Empty jug 0").click()
    page.keyboard.press("ArrowDown")
    assert page.get_by_role("img", name="jug 0 holds 4, jug 1 holds 1").count() == 1
    assert "Pour jug 1 into jug 0" in page.get_by_role("status").text_content()
    assert page.evaluate("document.activeElement.ariaCurrent") == "step"
    page.get_by_role("slider", name="Move").fill("7")
    page.get_by_role("button", name="Previous move").press("Space")
    assert (current(page), page.text_content("#play")) == ("6", "Play")


def test_reduced_motion_steps_at_once(show):
    page = show(FOUR_NINE)
    page.emulate_media(reduced_motion="reduce")
    page.click("#next")
    assert levels(page) == ["0", "9"]


def test_names_stay_text(show):
    names = ["</script><b>", "<!--<script>", "a&amp;b $title", "[red]x\"'"]
    page = show(Puzzle([3, 5, 7, 9], Goal(target=3, jugs=[0]), names=names, ban=["fill <!--<script>"]))
    assert page.locator("#stage .name").all_text_contents() == names
    assert page.title() == page.text_content("h1") == "Get 3 in </script><b>"
    assert page.locator("#moves .action").all_text_contents() == ["Start", "Fill </script><b>"]
    page.click("#tryMode")
    page.click("#hint")
    assert page.text_content("#headline") == "Hint: fill </script><b>"
    assert page.text_content("#smallPrint p") == "Banned moves: filling <!--<script>."
    assert (page.locator("b").count(), page.locator("script").count()) == (0, 2)


@pytest.mark.parametrize(
    "puzzle",
    [
        Puzzle([0], Goal(target=0)),
        Puzzle([10**15, 10**15 - 1, 0], Goal(target=1)),
        Puzzle([100, 0.05], Goal(levels=[99.95, 0])),
    ],
    ids=["nothing", "huge", "decimals"],
)
def test_extremes_play_to_the_end(show, puzzle):
    page, task = show(puzzle), puzzle.task
    for key in ("+", "+", "Space"):
        page.keyboard.press(key)
    page.clock.run_for(1600)
    *_, end = task.start, *replay(task, best_plan(task))
    assert levels(page) == [f"{task.amount(level):,}" for level in end]
    assert "Goal reached" in page.text_content("#caption")


def test_a_very_long_plan(show):
    plan = (Move.fill(1), Move.pour(1, 0)) * 50_000
    page = show(Puzzle([10**6, 3], Goal(target=150_000)), plan)
    page.keyboard.press("End")
    assert (current(page), levels(page)) == ("100,000", ["150,000", "0"])
    page.click("#earlier")
    assert (current(page), levels(page)) == ("99,999", ["149,997", "3"])
    assert page.get_by_role("listitem").count() == 200


def test_the_levels_on_show_are_always_those_of_a_step(show):
    page = show(FOUR_NINE)
    page.click("#play")
    page.clock.run_for(2200)
    seen = set()
    for _ in range(14):
        page.clock.run_for(150)
        seen.add(tuple(levels(page)))
    assert seen == {("0", "9"), ("4", "5")}


def test_the_keys_still_work_after_the_speed_menu(show):
    page = show(FOUR_NINE)
    page.focus("#speed")
    page.select_option("#speed", "2")
    press(page, "End ArrowLeft ArrowLeft ArrowRight Space")
    assert (current(page), page.input_value("#speed"), page.text_content("#play")) == ("7", "2", "Pause")


def test_each_move_shows_its_cost_and_the_total_so_far(show):
    puzzle = replace(DIE_HARD, goal=Goal(levels=[3, 3]), prices={"fill *": 10**15}, rates={"pour * *": 0.001})
    plan = (Move.fill(0), Move.pour(0, 1), Move.fill(0))
    one, two = "1,000,000,000,000,000", "2,000,000,000,000,000"
    costs = [f"Costs {one}, for a total of {one}", f"Costs 0.003, for a total of {one}.003"]
    costs += [f"Costs {one}, for a total of {two}.003"]
    page = show(puzzle, plan)
    assert page.locator("#moves .cost").all_text_contents() == costs
    backwards = [lines[2] for _, lines in tap(page, ["last"], ["back"], ["back"])]
    assert backwards[::-1] == [f"Shifts 3 units of water\n{cost}" for cost in costs]
    tap(page, ["tryMode"])
    for move, cost in zip(plan, costs, strict=True):
        hint, made = (lines[2].splitlines() for _, lines in tap(page, ["hint"], taps_for(move)))
        assert (hint[1], made[0]) == (cost, f"That move cost {cost.split()[1][:-1]}")
    assert page.locator("#moves .cost").all_text_contents() == costs


def test_the_total_carries_over_to_a_later_stretch_of_the_list(show):
    page = show(Puzzle([1000, 3], Goal(target=450), minimize="drawn"), (Move.fill(1), Move.pour(1, 0)) * 150)
    page.keyboard.press("End")
    costs = page.locator("#moves .cost").all_text_contents()
    assert (costs[:2], costs[-1]) == (
        ["Costs 0, for a total of 300", "Costs 3, for a total of 303"],
        "Costs 0, for a total of 450",
    )


@pytest.mark.parametrize("rule", WRITTEN_RULES)
def test_a_variant_plays_through_the_references_states_and_costs(show, rule):
    def is_worth_playing(puzzle):
        plan = best_plan(puzzle.task) or ()
        return len(plan) >= 2 and (rule == "none" or not all(move.is_ordinary for move in plan))

    priced = (replace(puzzle, prices={"*": 2}, rates={"*": 3}) for puzzle in random_variants(rule, 500))
    puzzle = next(filter(is_worth_playing, priced))
    page, task, plan = show(puzzle, trying=True), puzzle.task, best_plan(puzzle.task)
    assert (page.is_visible("#tryMode"), page.is_visible("#whyNoTrying")) == (False, True)
    before, total = task.start, 0
    for move, state in zip(plan, replay(task, plan), strict=True):
        total += (cost := move_cost(task, before, move, before := state))
        [(shown, (_, headline, advice))] = tap(page, ["next"])
        assert (shown, advice.splitlines()[1]) == (list(map(str, state)), f"Costs {cost}, for a total of {total}")
        assert re.sub("jug |into |[(),]", "", headline.lower()) == str(move)
    assert "Goal reached" in page.text_content("#caption")
    assert page.evaluate(FIND_ILLEGIBLE_TEXT) == []


class Rain(Rule):
    """Makes water in every jug at once, and has a word as its detail."""

    def moves(self):
        return [RuleMove("rain", self.jugs, "heavy")]

    def apply(self, move, before):
        return {jug: self.capacities[jug] for jug in move.jugs}

    def constrain(self, model, move, before, after):
        for jug in move.jugs:
            model.add(after[jug] == self.capacities[jug])


def test_a_move_that_is_no_pour_raises_the_levels_with_no_stream(show):
    page = show(Puzzle([3, 5, 7], Goal(total=15), tap=False, rule=Rain))
    page.click("#next")
    page.clock.run_for(1000)
    halfway = [water.get_attribute("points") for water in page.locator(".water").all()]
    assert page.get_attribute(".stream", "width") == "0"
    assert caption(page)[1:] == ["Rain (jug 0, jug 1, jug 2, heavy)", "Shifts 15 units of water"]
    for key in ("End", "Home"):
        page.keyboard.press(key)
        assert set(halfway).isdisjoint(water.get_attribute("points") for water in page.locator(".water").all())


# Legibility


@pytest.mark.parametrize("name", AWKWARD)
def test_text_is_legible_and_the_buttons_stay_still(show, name):
    puzzle = AWKWARD[name]
    page = show(puzzle)
    page.emulate_media(reduced_motion="reduce")
    names = [name.strip("\u2068\u2069") for name in page.locator("#stage .name").all_text_contents()]
    assert names == list(puzzle.names or (f"jug {jug}" for jug in puzzle.task.jugs))
    plan = best_plan(puzzle.task)
    playing = [turn for move in plan for turn in (["hint"], taps_for(move)[:1], taps_for(move)[1:])]
    refusals = [taps_for(move) for move in all_moves(len(puzzle.capacities))[-2:]]
    refusals += [[0, "fill"]] if puzzle.forbid else []
    places = """() => [...document.querySelectorAll("#theatre button, #seek, #speed")].map(control => {
        const { left, top, width, height } = control.getBoundingClientRect();
        return [left, top + (control.matches(".cell") ? stage.scrollTop : 0), width, height].map(Math.round);
    })"""
    for size in (DESKTOP, SIDEWAYS, SMALL):
        resize(page, size)
        for opening, turns in [(["watchMode", "first"], [["next"]] * len(plan)), (["tryMode", "restart"], playing)]:
            tap(page, opening)
            at_first = page.evaluate(places)
            for turn in [*refusals, ["restart"], *turns[:3], sum(turns[3:], [])] if "tryMode" in opening else turns:
                tap(page, turn)
                assert page.evaluate(places) == at_first, (size, turn)
            assert page.evaluate(FIND_ILLEGIBLE_TEXT) == [], (size, opening)


def test_every_variable_in_a_css_calculation_has_a_unit(show):
    """Chromium accepts a stroke's width that is calculated from plain numbers, but Firefox drops it."""
    page = show(DIE_HARD)
    calculations = re.findall(r"\b(?:calc|min|max|clamp)\((?:[^()]|\([^()]*\))*\)", page.text_content("style"))
    names = set(re.findall(r"--\w+", " ".join(calculations)))
    assert "--stroke" in names
    for name in names:
        assert page.evaluate("name => getComputedStyle(drawing).getPropertyValue(name)", name).endswith("px"), name


def test_the_jug_that_meets_the_goal_is_in_view_at_the_end(show):
    page = show(Puzzle([3, *[0] * 40, 5], Goal(target=2)), size=SMALL)
    in_view = """jug => {
        const [outer, inner] = [stage, document.querySelectorAll(".cell")[jug]].map(box => box.getBoundingClientRect());
        return inner.top >= outer.top - 1 && inner.bottom <= outer.bottom + 1;
    }"""
    for turn in (["last"], ["back", "next"], ["tryMode", "fill", 41, 41, "hint", 41, 0]):
        tap(page, turn)
        page.clock.run_for(2200)
        assert "Goal reached" in page.text_content("#caption")
        assert (page.evaluate(in_view, 0), page.evaluate(in_view, 41)) == (False, True), turn


@pytest.mark.parametrize("size", [DESKTOP, UPRIGHT, SIDEWAYS])
def test_an_ordinary_puzzle_and_its_controls_fill_one_screen(show, size):
    page = show(AWKWARD["wassail bowl"], size=size)
    assert page.evaluate("stage.scrollHeight <= stage.clientHeight")
    assert page.evaluate("theatre.getBoundingClientRect().bottom") <= size[1]
    assert page.locator(".jug").first.bounding_box()["height"] > 50
    assert page.evaluate(FIND_ILLEGIBLE_TEXT) == []


def test_the_legibility_check_finds_planted_faults(show):
    page = show(DIE_HARD)
    style = page.add_style_tag(content="* {}")
    for fault, found in [
        (".name { font-size: 10px }", "too small"),
        (".name { margin-top: -1em }", "overlaps"),
        (".name { width: 1em; overflow: hidden; white-space: nowrap }", "cut off"),
        ("h1 { margin-left: -3em }", "cut off"),
        ("#drawing { top: 3em }", "behind a jug"),
    ]:
        style.evaluate("(style, fault) => style.textContent = fault", fault)
        assert found in " ".join(page.evaluate(FIND_ILLEGIBLE_TEXT)), fault


def left_to_right(page, selector, words):
    """The `words` of an element's one line, in the order in which they are seen."""
    script = """(element, words) => words.map(word => {
        const [range, at] = [new Range(), element.textContent.indexOf(word)];
        range.setStart(element.firstChild, at);
        range.setEnd(element.firstChild, at + word.length);
        return range.getBoundingClientRect().left;
    })"""
    return [word for _, word in sorted(zip(page.eval_on_selector(selector, script, words), words, strict=True))]


def test_right_to_left_names_keep_their_places_in_a_sentence(show):
    page = show(HEBREW)
    for selector, words in [("h1", ["3", "קטן", "and", "4", "גדול"]), (".rules", ["pour", "קטן", "גדול"])]:
        assert left_to_right(page, selector, words) == words
    page = show(Puzzle([3, 5, 7], Goal(levels=[3, 5, 0]), names=["קטן", "\u2069\u202eגדול", "c"]))
    words = ["3", "קטן", "5", "גדול", "and", "0"]
    assert left_to_right(page, "h1", words) == words


@pytest.mark.parametrize("font", ["Arial", "monospace"])
def test_a_state_graphs_text_is_legible_in_any_font(tab, font):
    puzzles = [
        DECANTING,
        HEBREW,
        AWKWARD["Japanese"],
        Puzzle([3, 5], Goal(levels=[3, 4]), names=LONG_NAMES),
        Puzzle([3, 5], Goal(target=4, jugs=[1]), names=["W" * 100, "水" * 100], forbid=[[1, 1]]),
        Puzzle([6 * 10**14, 10**15 - 10**14], Goal(target=3 * 10**14)),
        Puzzle([0.000008, 0.000005, 0.000003], start=[0.000004, 0.000002, 0.000002], tap=False, drain=False),
        Puzzle([0, 0]),
        Puzzle([53, 52]),
        replace(PRICED, names=LONG_NAMES, prices={"*": 10**15}),
        Puzzle([6, 4], Goal(where="A == B == 1"), rule=WRITTEN_RULES["marks"]),
    ]
    for puzzle in puzzles:
        tab.set_content(f"{state_graph(puzzle)}<style>svg text {{ font-family: {font} }}</style>")
        tab.set_viewport_size({"width": int(tab.get_attribute("svg", "width")) + 40, "height": 600})
        assert tab.evaluate(FIND_ILLEGIBLE_TEXT) == [], puzzle
        shown = "".join(tab.locator("svg text").all_text_contents()).replace(" ", "")
        assert all(name.replace(" ", "") in shown for name in puzzle.names or ())


# Trying the puzzle


def test_the_puzzle_can_be_solved_by_tapping(show):
    page = show(DIE_HARD, size=UPRIGHT)
    page.get_by_role("button", name="Try the puzzle").click()
    assert page.locator("#moves .action").all_text_contents() == ["Start"]
    for name in ["Fill", "big", "big", "small", "small", "Empty", "big", "small", "big", "Fill", "big"]:
        page.locator("#theatre").get_by_role("button", name=name).click()
    assert page.get_by_role("button", name="big holds 5 of 5, goal 4", pressed=True).count() == 1
    page.get_by_role("button", name="small holds 2 of 3").click()
    assert caption(page) == ["6 moves · optimum 6", "Goal reached", "That is the optimum. Well done!"]
    assert "big holds 4, small holds 3" in page.get_by_role("status").text_content()
    page.clock.run_for(1000)
    assert page.locator(".won .level").all_text_contents() == ["4"]
    tap(page, ["watchMode"], ["tryMode"])
    assert levels(page) == ["3", "4"]


def test_the_puzzle_can_be_played_by_keyboard(show):
    page = show(DIE_HARD, trying=True)
    press(page, "Tab Tab Tab ArrowRight f Space ArrowLeft Enter")
    assert (levels(page), caption(page)[:2]) == (["3", "2"], ["2 moves · optimum 6", "You poured big into small"])
    press(page, "Space Escape h")
    assert caption(page)[1] == "Hint: empty small"
    press(page, "E")
    assert (levels(page), caption(page)[1]) == (["0", "2"], "You emptied small")
    press(page, "u u")
    assert (levels(page), caption(page)[0]) == (["0", "5"], "1 move · optimum 6")
    press(page, "r f")
    assert page.locator("#moves .action").all_text_contents() == ["Start", "Fill small"]


def test_a_reload_keeps_the_try_unless_the_puzzle_has_changed(show, tmp_path):
    page = show(DIE_HARD)
    tap(page, ["tryMode"], [0, "fill"], [0, 1], ["undo"])
    page.reload()
    assert page.locator("#moves .action").all_text_contents() == ["Start", "Fill small", "Pour small into big"]
    assert (current(page), levels(page), page.is_visible("#play")) == ("1", ["3", "0"], False)
    other = Result(status="optimal", plan=best_plan(FOUR_NINE.task), cost=8, found_by="bfs")
    (tmp_path / "0.html").write_text(plan_page(FOUR_NINE, other), "utf-8")
    page.reload()
    assert page.locator("#moves .action").all_text_contents() == ["Start"]


def test_the_mode_follows_the_address_and_the_address_the_mode(show):
    page = show(DIE_HARD)
    page.evaluate("new Promise(done => { addEventListener('hashchange', () => done()); location.hash = 'try'; })")
    assert page.text_content("#listTitle") == "Your moves"
    page.press("#watchMode", "Enter")
    assert page.evaluate("document.activeElement.id") == "watchMode"
    page.reload()
    assert page.text_content("#listTitle") == "The plan"


def test_the_puzzle_can_be_tried_in_a_frame_that_has_no_storage(show, tmp_path):
    page = show(DIE_HARD)
    source = escape((tmp_path / "0.html").read_text("utf-8"))
    (tmp_path / "frame.html").write_text(
        f'<meta charset="utf-8"><iframe sandbox="allow-scripts" srcdoc="{source}"></iframe>', "utf-8"
    )
    page.goto((tmp_path / "frame.html").as_uri())
    frame = page.frames[1]
    tap(frame, ["tryMode"])
    assert tap(frame, [1, "fill"])[0][1][1] == "You filled big"


def test_a_refused_move_says_why_and_costs_nothing(show):
    page = show(replace(DIE_HARD, ban=["empty big"], forbid=[[3, 5]]), trying=True)
    turns = [[0, 1], [1, "fill"], [1, "fill"], [1, "empty"], [0, "fill"]]
    assert [lines for _, lines in tap(page, *turns)] == [
        ["0 moves · optimum 6", "Cannot pour small into big", "There is no water to take"],
        ["1 move · optimum 6", "You filled big", "Tap a jug to pick it up"],
        ["1 move · optimum 6", "Cannot fill big", "There is no room for more"],
        ["1 move · optimum 6", "Cannot empty big", "The rules do not allow that move"],
        ["1 move · optimum 6", "Cannot fill small", "Forbidden state: 3 in small, 5 in big"],
    ]
    page = show(Puzzle([0.5, 2, 3, 4, 5], Goal(target=5), forbid=[[0.5, 1.5, 0, 0, 0]]), trying=True)
    tap(page, [1, "fill"], [1, 0])
    assert caption(page)[2] == "Forbidden state: 1.5 in jug 1, 0.5 in jug 0, the rest as they are"


def test_a_dead_end_is_announced_with_the_way_back(show):
    page = show(replace(DECANTING, drain=True), trying=True)
    assert (page.is_visible("#fill"), page.is_visible("#empty")) == (False, True)
    tap(page, [0, 2], [2, "empty"], [0, 2], ["hint"])
    assert caption(page)[1:] == ["The goal is now out of reach", "Undo 2 moves to get back on track"]


def test_only_a_proved_cost_is_called_the_optimum(show):
    puzzle = Puzzle([3, 5], Goal(target=5))
    detour = (Move.fill(0), Move.fill(1))
    page = show(puzzle, detour, status="feasible", trying=True)
    [(_, equal), _, (_, better)] = tap(page, [0, "fill", 1, "fill"], ["restart"], [1, "fill"])
    assert equal == ["2 moves · best known 2", "Goal reached", "That equals the plan. Well done!"]
    assert better == ["1 move · best known 2", "Goal reached", "That is better than the plan!"]
    page = show(puzzle, trying=True)
    assert tap(page, [0, "fill", 1, "fill"])[0][1][::2] == ["2 moves · optimum 1", "It can be done better. Try again?"]


def test_the_least_water_is_the_optimum_only_in_the_fewest_moves(show):
    puzzle, detour = Puzzle([3, 5], Goal(target=5), minimize="poured"), (Move.fill(0), Move.fill(1))
    turns = [0, "fill", 1, "fill"], ["restart", 1, "fill"]
    advice = [lines[2].splitlines()[-1] for _, lines in tap(show(puzzle, trying=True), *turns)]
    assert advice == ["Same cost, but 1 move would do", "That is the optimum. Well done!"]
    advice = [lines[2].splitlines()[-1] for _, lines in tap(show(puzzle, detour, trying=True), *turns)]
    assert advice == ["That equals the plan. Well done!", "That is better than the plan!"]


def test_a_goal_that_repeats_an_amount_needs_it_in_two_jugs(show):
    page = show(Puzzle([3, 5], Goal(amounts=[3, 3])), trying=True)
    turns = tap(page, [0, "fill"], [0, 1], [0, "fill"])
    assert [lines[1] for _, lines in turns] == ["You filled jug 0", "You poured jug 0 into jug 1", "Goal reached"]


def test_a_target_counts_only_in_the_jugs_that_the_goal_names(show):
    page = show(Puzzle([3, 5], Goal(target=3, jugs=[1])), trying=True)
    assert [lines[1] for _, lines in tap(page, [0, "fill"], [0, 1])] == ["You filled jug 0", "Goal reached"]


def test_a_total_counts_only_the_jugs_that_the_goal_names(show):
    page = show(Puzzle([3, 5, 8], Goal(total=8, jugs=[0, 1])), trying=True)
    assert [lines[:2] for _, lines in tap(page, [2, "fill"], [2, 1], [0, "fill"])] == [
        ["0 in the jugs that count · 1 move · optimum 2", "You filled jug 2"],
        ["5 in the jugs that count · 2 moves · optimum 2", "You poured jug 2 into jug 1"],
        ["8 in the jugs that count · 3 moves · optimum 2", "Goal reached"],
    ]
    assert page.locator(".won .name").all_text_contents() == ["jug 0", "jug 1"]


def test_a_key_that_does_nothing_says_why(show):
    page = show(replace(DECANTING, goal=Goal(target=5)), trying=True)
    for keys, reason in [
        ("f", "There is no tap"),
        ("e", "There is no drain"),
        ("u", "as they were at the start"),
        ("Space", "arrow keys"),
        ("r", "as they were at the start"),
        ("ArrowRight Space ArrowRight Space h", "Undo or Restart"),
    ]:
        press(page, keys)
        assert reason in caption(page)[2], keys


def test_without_hints_the_page_claims_no_dead_end(show):
    page = show(Puzzle([10**15, 7], Goal(target=7, jugs=[0])), trying=True)
    assert [lines[1] for _, lines in tap(page, [0, "fill"], ["hint"])] == ["You filled jug 0", "No hints here"]


def test_sums_too_large_for_a_float_stay_exact(show):
    capacities = [10**15 - 1] * 11
    puzzle, plan = Puzzle(capacities, Goal(total=sum(capacities)), minimize="drawn"), tuple(map(Move.fill, range(11)))
    *_, (_, lines) = tap(show(puzzle, plan, trying=True), *map(taps_for, plan))
    total = "10,999,999,999,999,989"
    assert lines[:2] == [f"{total} in all jugs · {total} drawn in 11 moves · optimum {total}", "Goal reached"]


def test_prices_and_rates_stay_exact(show):
    puzzle = Puzzle(
        [0.3, 10**14], Goal(total=0.6), prices={"fill 0": 0.1}, rates={"fill 1": 1000.001, "pour * *": 0.07}
    )
    turns = tap(show(puzzle, trying=True), [0, "fill"], [0, 1], [1, "fill"])
    spent = ["0.1 spent in 1 move", "0.121 spent in 2 moves", "100,000,099,999,999,700.1207 spent in 3 moves"]
    assert [lines[0].split(" · ")[1:] for _, lines in turns] == [[each, "optimum 0.221"] for each in spent]


@pytest.mark.parametrize("objective", ["moves", "poured", "drawn", "moved", "price"])
def test_the_pages_rules_and_hints_match_the_reference_on_random_walks(show, objective):
    rng = random.Random(objective)
    for kind in GOAL_KINDS:
        drawn = random_puzzles(rng.random(), 500, kind, jugs=(2, 3), largest=5, rules=True)
        tariffs = (
            {"prices": {"*": 1, "fill 0": 7, "pour 1 *": 0}, "rates": {"empty *": 3}} if objective == "price" else {}
        )
        drawn = (replace(puzzle, minimize=objective, **tariffs) for puzzle in drawn)
        worth_playing = (puzzle for puzzle in drawn if len(best_plan(puzzle.task) or ()) >= 2)
        puzzle = next(worth_playing)
        check_a_random_walk(show(puzzle, trying=True), puzzle, rng)


def check_a_random_walk(page, puzzle, rng):
    """Try any move, legal or not, with an undo now and then. Ask for a hint after each."""
    task, moves = puzzle.task, all_moves(len(puzzle.capacities))
    trail, turns, expected = [(task.start, 0)], [], []
    for _ in range(70):
        state, cost = trail[-1]
        if rng.random() < 0.2:
            turns.append(["undo", "hint"])
            trail = trail[:-1] or trail
        else:
            move = rng.choice(moves)
            turns.append([*taps_for(move), "hint"])
            if not meets_goal(task, state) and (successor := dict(successors(task, state)).get(move)):
                trail.append((successor, cost + move_cost(task, state, move, successor)))
        expected.append(trail[-1])

    best = {state: optimum(replace(puzzle, start=state)) for state, _ in set(expected)}
    for (state, cost), (shown, (count, headline, _)) in zip(expected, tap(page, *turns), strict=True):
        assert shown == list(map(str, state)), puzzle
        own, rival = count.split(" · ")[-2:]
        assert (own.split()[0], rival) == (str(cost), f"optimum {optimum(puzzle)}"), puzzle
        if meets_goal(task, state):
            assert headline == "Goal reached", puzzle
        elif best[state] is None:
            assert headline == "The goal is now out of reach", puzzle
        else:
            named = headline.removeprefix("Hint: ").replace("jug ", "").replace("into ", "")
            [(move, successor)] = [pair for pair in successors(task, state) if str(pair[0]) == named]
            assert move_cost(task, state, move, successor) + optimum(replace(puzzle, start=successor)) == best[state]
