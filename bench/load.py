"""usage: load.py EVENTS

As load.c, with each event under 20 frames of Python's. They are methods, two to a file.
"""
import os
import sys
import time
from typing import Any

FRAMES = 20
SEEKS = 'for _ in range(count): os.lseek(file, 7, 0)'

files = [f'/srv/shop/venv/lib/python3/site-packages/layer_{i}/handlers.py' for i in range(FRAMES)]
call: Any = None
for depth in range(FRAMES - 1):
    space: dict[str, Any] = {'os': os, 'file': os.open('/dev/null', os.O_RDONLY), 'inner': call}
    exec(compile(f'class Service:\n def handle_{depth}(count):\n  {"inner(count)" if depth else SEEKS}',
                 files[depth // 2], 'exec'), space)
    call = getattr(space['Service'], f'handle_{depth}')

start, own = time.monotonic_ns(), time.process_time_ns()
call(int(sys.argv[1]))
print(f'load: {time.monotonic_ns() - start} ns, {time.process_time_ns() - own} its own', file=sys.stderr)
