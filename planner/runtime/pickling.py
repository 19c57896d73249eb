"""Send a user's class to another process, code and all."""

import inspect
import pickle
import sys
import threading
from contextlib import ExitStack
from types import FunctionType
from typing import Any

from jugplan.model import InputError

_pickling = threading.Lock()
"""cloudpickle has one list, for the whole process, of the modules whose code it pickles."""


class Pickled(str):
    """A class on its way to a worker, which may be unable to import it. The text is its name."""

    data: bytes
    files: dict[str, str]
    """The file of each of the user's methods, which cloudpickle leaves out."""


def defining_modules(plugin: type[Any], outside: str) -> list[str]:
    """The modules that define the class and its bases, leaving out Python's own and the package `outside`."""
    names = dict.fromkeys(base.__module__ for base in plugin.__mro__)
    return [name for name in names if name not in sys.stdlib_module_names and not name.startswith(f"{outside}.")]


def pickled(plugin: type[Any], kind: str) -> Pickled:
    """The class's code is pickled too, so the worker gets what this process has loaded, whatever is now on disk."""
    import cloudpickle

    spec = Pickled(plugin.name)
    with _pickling, ExitStack() as stack:
        unregistered = set(defining_modules(plugin, outside="jugplan")) - cloudpickle.list_registry_pickle_by_value()
        for module in filter(None, map(sys.modules.get, unregistered)):
            cloudpickle.register_pickle_by_value(module)
            stack.callback(cloudpickle.unregister_pickle_by_value, module)
        try:
            spec.data = cloudpickle.dumps(plugin)
        except (pickle.PicklingError, TypeError) as error:
            raise InputError(f"{kind}: {plugin.name} cannot be sent to a worker process: {error}") from None
    spec.files = {name: method.__code__.co_filename for name, method in own_methods(plugin).items()}
    return spec


def unpickled(spec: Pickled) -> Any:
    plugin = pickle.loads(spec.data)
    for name, method in own_methods(plugin).items():
        method.__code__ = method.__code__.replace(co_filename=spec.files[name])
    return plugin


def own_methods(plugin: type[Any]) -> dict[str, FunctionType]:
    methods = {name: inspect.unwrap(method) for name, method in inspect.getmembers_static(plugin, inspect.isroutine)}
    modules = defining_modules(plugin, outside="jugplan")
    return {name: one for name, one in methods.items() if isinstance(one, FunctionType) and one.__module__ in modules}
