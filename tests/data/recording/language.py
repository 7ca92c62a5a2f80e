"""Python that an instrumenter could disturb."""
from __future__ import annotations

import asyncio, collections, dataclasses, enum, inspect, multiprocessing, pickle, sys, threading, traceback, warnings, weakref

print(__doc__, __name__, sorted(name for name in globals() if name.startswith("__")), sys.argv, sys.getprofile())
print([name for name in ("jax", "numpy") if name in sys.modules])


class Base:
    def name(self):
        return "base"


class Child(Base):
    """Doc."""

    __hidden = abs(-1)
    squares = [pow(n, 2) for n in range(abs(-3))]

    def name(self, suffix: str(1) = str(2)) -> list(3):
        local = max(1, 2)
        return super().name() + str(sorted(locals())) + str(self.__hidden) + str(eval("local"))

    def __getattr__(self, name):
        print("asked for", name)
        raise AttributeError(name)

    def __eq__(self, other):
        print("compared")
        return True

    def __del__(self):
        sys.stdout.write("deleted\n")


class Colour(enum.Enum):
    RED = int("1")
    BLUE = enum.auto()


@dataclasses.dataclass
class Point:
    x: int = int("3")


def noisy(value):
    print("evaluated", value)
    return value


def echo():
    print(noisy((yield noisy(1))), (yield 2))


async def later(value):
    return max(await asyncio.sleep(0, value), await asyncio.sleep(0, 1))


def caller():
    frame = sys._getframe(1)
    return frame.f_code.co_name, frame.f_lineno


def fails(value):
    raise ValueError


def factorial(n):
    return 1 if n < 2 else int(n * factorial(n - 1))


def frees():
    value = Base()
    reference = weakref.ref(value)
    try:
        print(value, fails(1))
    except ValueError:
        print([(frame.name, frame.lineno) for frame in traceback.extract_tb(sys.exc_info()[2])])
    del value
    return reference() is None


def main():
    print(Child.__doc__, child.name(), Child.name.__annotations__, Child.squares, list(Colour), Point())
    print(noisy(dict)(noisy([]), a=noisy(2), **noisy({"b": 3})), *map(noisy, "xy"), noisy(0) and noisy(9))
    print(noisy(1) < noisy(0) < noisy(5), f"{noisy(1.5)!r:>{noisy(6)}} {factorial(9)=}", (n := noisy(4)) + n)
    generator = echo()
    print(next(generator), generator.send(7), list(generator), sum(noisy(x) for x in [1, 2]))
    print(asyncio.run(later(5)), caller(), frees(), inspect.getsource(caller))
    print(collections.namedtuple("Pair", "a b").__module__, pickle.loads(pickle.dumps(Point())))
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        warnings.warn("here", DeprecationWarning)
    print(caught[0].lineno)
    threads = [threading.Thread(target=factorial, args=[50]) for _ in range(4)]
    [thread.start() for thread in threads]
    [thread.join() for thread in threads]
    if sys.platform == "linux":
        sys.stdout.flush()
        with multiprocessing.get_context("fork").Pool(2) as pool:
            print(pool.map(factorial, range(6)))


child = Child()
main()
