"""Every engine. Where several give an equally good plan or proof, the result names the first in this order."""

from jugplan.engines import arithmetic, counting, regression, search, solver

ENGINES = {
    engine.name: engine
    for engine in (arithmetic.ENGINE, solver.ENGINE, counting.ENGINE, regression.ENGINE, search.ENGINE)
}
