import importlib

t = open("conf.yaml").read().split()[1]
m, _, n = t.rpartition(".")
print(getattr(importlib.import_module(m), n)(abs, [-1]))
