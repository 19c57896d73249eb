"""An encoding of a whole step: one integer is the water that the step shifts. Its source loses it; its target gains it.

jugplan verify --encoding flow.py:Flow
jugplan solve 4 9 --target 6 --encoding flow.py:Flow --no-bounds
"""

from jugplan.solving import Assumes, CpSatEncoding


class Flow(CpSatEncoding):
    name = "flow"
    # A rule's move has no source and no target, so nothing below constrains the jugs that it touches.
    assumes = Assumes(ordinary_moves=False, ordinary_goal=False)

    def level(self, capacity, label):
        return self.model.new_int_var(0, capacity, label)

    def equals(self, value, capacity, amount):
        is_equal = self.builder.boolean()
        self.model.add(value == amount).only_enforce_if(is_equal)
        self.model.add(value != amount).only_enforce_if(~is_equal)
        return is_equal

    def constrain_step(self, step):
        builder, model = self.builder, self.model
        flow = model.new_int_var(0, max(self.task.capacities), f"flow @{step.time}")
        model.add(flow == 0).only_enforce_if(step.idle)
        for jug, (before, after) in enumerate(zip(step.before, step.after, strict=True)):
            loses = builder.any_of([chosen for move, chosen in step.moves.items() if move.source == jug])
            gains = builder.any_of([chosen for move, chosen in step.moves.items() if move.target == jug])
            model.add(after.value == before.value - flow).only_enforce_if(loses)
            model.add(after.value == before.value + flow).only_enforce_if(gains)
            model.add(after.value == before.value).only_enforce_if(~step.touched[jug])
        # Water runs until the source is empty or the target is full. The tap and the drain, which are None, never are.
        for move, chosen in step.moves.items():
            stops = [] if move.source is None else [step.after[move.source].empty]
            stops += [] if move.target is None else [step.after[move.target].full]
            if stops:
                builder.implies([chosen], stops)

    def sum_equals(self, levels, amount, label):
        return self.equals(sum(level.value for level in levels), sum(level.capacity for level in levels), amount)
