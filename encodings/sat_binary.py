"""Binary levels; a pour adds the pair and subtracts the target's capacity, with ripple-carry adders.

Variables: the level's binary digits; and the digits and carries of each pair's sum and of each pour's excess.
Size: a level and a pour both grow with the number of digits, so capacities of 10^15 fit.
"""

from itertools import combinations, product, zip_longest

from jugplan.solving import Level, SatEncoding, shared

Bits = tuple[int, ...]
"""The least significant comes first."""
Jug = Level[Bits, int]


class SatBinary(SatEncoding[Bits]):
    name = "sat-binary"

    def level(self, capacity: int, label: str) -> Bits:
        bits = tuple(self.builder.boolean(f"{label} bit {place}") for place in range(capacity.bit_length()))
        # A larger number would have a 1 in place of one of the capacity's 0s, and all of its 1s above that.
        ones: list[int] = []
        for place in reversed(range(len(bits))):
            if capacity >> place & 1:
                ones.append(bits[place])
            else:
                self.builder.implies(ones, [-bits[place]])
        return bits

    def equals(self, value: Bits, capacity: int, amount: int) -> int:
        return self.builder.all_of([bit if amount >> place & 1 else -bit for place, bit in enumerate(value)])

    def unchanged(self, when: int, before: Jug, after: Jug) -> None:
        self.builder.equal_if([when], before.value, after.value)

    def pour(self, when: int, source: Jug, target: Jug, source_after: Jug, target_after: Jug) -> None:
        builder = self.builder
        total = self._sum(source.value, target.value)
        # Adding 2^width - capacity subtracts the capacity, and carries out exactly when the sum reaches it.
        complement = 2 ** len(total) - target.capacity
        constant = tuple(builder.true if complement >> place & 1 else -builder.true for place in range(len(total)))
        *excess, carry = self._sum(total, constant)
        fills = carry if target.capacity else builder.true
        builder.implies([when, fills], [target_after.full])
        builder.equal_if([when, fills], source_after.value, excess[: len(source_after.value)])
        builder.implies([when, -fills], [source_after.empty])
        builder.equal_if([when, -fills], target_after.value, total[: len(target_after.value)])

    @shared
    def _sum(self, first: Bits, second: Bits) -> Bits:
        """One digit longer than the longer of the two, so that nothing overflows."""
        builder, digits = self.builder, []
        carry = -builder.true
        for place, pair in enumerate(zip_longest(first, second, fillvalue=-builder.true)):
            column = (*pair, carry)
            digit, carry = builder.boolean(f"sum bit {place}"), builder.boolean(f"carry from bit {place}")
            for signs in product([1, -1], repeat=3):
                case = [sign * bit for sign, bit in zip(signs, column, strict=True)]
                builder.implies(case, [digit if signs.count(1) % 2 else -digit])
            for one, another in combinations(column, 2):
                builder.implies([one, another], [carry])
                builder.implies([-one, -another], [-carry])
            digits.append(digit)
        return *digits, carry

    @classmethod
    def level_size(cls, capacity: int) -> int:
        return 5 * capacity.bit_length() + 2

    @classmethod
    def pour_size(cls, source_capacity: int, target_capacity: int) -> int:
        return 19 * max(source_capacity, target_capacity).bit_length() + 2
