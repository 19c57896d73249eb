"""What claims prove, and when to stop waiting for more, over random claims in random orders."""

import random
from dataclasses import dataclass

import pytest
from support import random_puzzles

from jugplan import Disagreement, Goal, LimitReached, Options, Puzzle
from jugplan.engines.table import ENGINES
from jugplan.model import Evidence
from jugplan.model.events import LowerBound, PlanFound, Solvable, Stopped, Unsolvable, Working
from jugplan.model.objective import FEWEST_MOVES
from jugplan.portfolio.scheduling import Clocks, engines_to_run
from jugplan.portfolio.state import SolveState
from jugplan.reference.replay import verified_cost
from jugplan.reference.rules import meets_goal, successors
from jugplan.reference.search import best_plan

WORKERS = ["solver", "counting", "regression", "search"]


@dataclass(frozen=True, kw_only=True)
class Said(Evidence):
    def explain(self, task):
        return f"{self.by} said so"


def value(task, plan):
    return verified_cost(task, plan), len(plan)


def true_claims(task, engine, rng):
    """Some of the true things that an engine could report."""
    best, said = best_plan(task), Said(by=engine)
    claims = [Working(states=rng.choice([5, 10**6])), Stopped(f"the {engine} met a limit")]
    if best is None:
        claims += [Unsolvable(said), LowerBound(rng.randrange(12), said)]
    else:
        cost, length = value(task, best)
        fewest = len(best_plan(task.__class__(**vars(task) | {"objective": FEWEST_MOVES})))
        claims += [Solvable(said), PlanFound(best, engine), LowerBound(fewest, said), LowerBound(fewest // 2, said)]
        if not task.objective.counts_moves:
            claims += [LowerBound(length, said, cost), LowerBound(0, said, cost), LowerBound(99, said, cost - 1)]
        plan, state = (), task.start
        while len(plan) < 20 and (steps := list(successors(task, state))):
            move, state = rng.choice(steps)
            plan += (move,)
            if meets_goal(task, state) and value(task, plan) > (cost, length):
                claims.append(PlanFound(plan, engine))
                break
    return [(engine, claim) for claim in claims if rng.random() < 0.45]


def cases(seed):
    rng = random.Random(seed)
    for minimize in ("moves", "poured", "drawn"):
        for puzzle in random_puzzles(seed, 250, jugs=(2, 3), largest=6, minimize=minimize):
            mode = rng.choice(["auto", "auto", "full", "off"])
            options = Options(cross_check=mode, encoding=rng.choice([None, "cpsat"]), max_moves=rng.choice([1, 3, 99]))
            engines = ["solver", rng.choice(["counting", "regression"]), *([] if mode == "off" else ["search"])]
            yield puzzle.task, options, [c for name in engines for c in true_claims(puzzle.task, name, rng)], rng


def filled(task, options, claims):
    state = SolveState(task, options)
    for claim in claims:
        state.record(*claim)
    return state


def test_true_claims_in_any_order_give_one_true_result():
    seen = set()
    for task, options, claims, rng in cases(1):
        result, best = filled(task, options, claims).result(), best_plan(task)
        for _ in range(3):
            assert filled(task, options, rng.sample(claims, len(claims))).result() == result
        seen.add((result.status, result.cross_check))
        assert (result.status == "unsolvable") == any(isinstance(claim, Unsolvable) for _, claim in claims)
        if best is not None:
            assert result.lower_bound <= value(task, best)[0]
        if result.status == "optimal":
            assert value(task, result.plan) == value(task, best)
        if result.status == "too_long":
            assert len(best) > options.max_moves
        if result.plan is not None:
            assert len(result.plan) <= options.max_moves
            assert result.found_by == "solver" or not options.encoding
    settled = {
        (status, check) for status in ("optimal", "unsolvable", "too_long") for check in ("agreed", "unfinished")
    }
    assert seen >= settled | {("feasible", "unfinished"), ("unknown", "off")}


def test_agreed_means_that_either_proof_would_do_without_the_other():
    agreed = 0
    for task, options, claims, _ in cases(2):
        result = filled(task, options, claims).result()
        assert (result.cross_check == "off") == (options.cross_check == "off")
        if result.cross_check == "agreed":
            agreed += 1
            for family in ("solver", "reference"):
                kept = [
                    (by, claim) for by, claim in claims if ENGINES[by].family == family or isinstance(claim, PlanFound)
                ]
                alone = filled(task, Options(max_moves=options.max_moves), kept).result()
                assert (alone.status, alone.cost) == (result.status, result.cost)
    assert agreed > 50


def test_a_false_claim_is_caught_in_any_order():
    for task, options, claims, rng in cases(3):
        if (best := best_plan(task)) is not None:
            cost, length = value(task, best)
            water = None if task.objective.counts_moves else cost
            lies = [Unsolvable(Said(by="liar")), LowerBound(length + 1, Said(by="liar"), water)]
            lies += [LowerBound(length + 1, Said(by="liar")), PlanFound((*best, task.moves[0], task.moves[0]), "liar")]
            claims += [("search", PlanFound(best, "search")), (rng.choice(WORKERS), rng.choice(lies))]
            with pytest.raises(Disagreement, match="liar"):
                filled(task, options, rng.sample(claims, len(claims)))


def test_the_policy_waits_for_what_is_due_and_no_longer():
    for task, options, claims, rng in cases(4):
        state = SolveState(task, options)
        for claim in rng.sample(claims, len(claims)):
            state.record(*claim)
            before = state.result()
            available = [ENGINES[name] for name in WORKERS if name != "search" or options.cross_check != "off"]
            waits = [(0, 0), (0.5, 0.5), (3, 0.5), (3, 3), (10**6, 10**6)]
            clocks = [Clocks(waited, waited, dict.fromkeys(WORKERS, worked)) for waited, worked in waits]
            stops = [not engines_to_run(state, available, set(WORKERS), each) for each in clocks]
            assert stops == sorted(stops), "waiting longer must not undo a decision to stop"
            assert not engines_to_run(state, [], set(), Clocks())
            assert state.is_settled or not any(stops)
            if options.cross_check == "full" and any(stops):
                assert before.cross_check == "agreed" or before.status == "too_long"
            elif options.cross_check == "auto":
                assert stops[-1] == state.is_settled
            assert state.result() == before


def test_a_replay_that_runs_out_of_time_claims_nothing():
    task = Puzzle([50003, 50001], Goal(target=25001)).task
    plan, state = best_plan(task), SolveState(task, Options())
    state.record("solver", LowerBound(len(plan), Said(by="counting")))
    with pytest.raises(LimitReached):
        state.record("solver", PlanFound(plan, "counting"), Options().budget().share(0).check)
    assert (state.result().status, state.result().lower_bound) == ("unknown", len(plan))
