import pkg.math
import pkg
from pkg import math

print(pkg.n(), math.__name__)
