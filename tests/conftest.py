import compileall

import jugplan


def pytest_sessionstart():
    """The tests start hundreds of processes. Under PYTHONDONTWRITEBYTECODE, each would compile jugplan afresh."""
    for folder in jugplan.__path__:
        compileall.compile_dir(folder, quiet=1)
