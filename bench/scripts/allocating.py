"""As parts.py, of parts that allocate in different ways. `still` does not."""
import json

TEXT = json.dumps([{"id": n, "name": f"row {n}", "at": [n / 3, n / 7]} for n in range(6)])


class Order:
    def __init__(self, n):
        self.name = f"order {n}"
        self.items = [(n, n / 7), {"count": n}]


def still():
    total = 0
    for i in range(250):
        total = (total + i) & 127


def numbers():
    total = 0.5
    for i in range(1000, 1060):
        total = (total * 31 + i) % 1009


def objects():
    return [Order(n) for n in range(12)]


def builtin():
    return json.loads(TEXT)


def deep(levels=40):
    return deep(levels - 1) if levels else [f"row {i}" for i in range(30)]


def run(*names):
    chosen = [globals()[name] for name in names]
    for _ in range(500):
        for part in chosen:
            part()
