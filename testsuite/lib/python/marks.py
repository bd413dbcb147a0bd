"""Makes numbered events in every kind of frame, and writes down the stack that Python sees at each."""
import asyncio
import ctypes
import importlib
import os
import sys
import threading

native = ctypes.CDLL(os.path.abspath('native.so'))
claims = os.open(sys.argv[1], os.O_WRONLY | os.O_CREAT | os.O_APPEND)
numbers = iter(range(1, 1 << 20))


def claim(label):
    number, frame, frames = os.getpid() << 20 | next(numbers), sys._getframe(1), []
    while frame:
        code = frame.f_code
        frames.append(f'{getattr(code, "co_qualname", code.co_name)} at {code.co_filename}:{frame.f_lineno}')
        frame = frame.f_back
    os.write(claims, '\t'.join([str(number), label] + frames).encode('utf-8', 'surrogateescape') + b'\n')
    return number


def mark(label):
    try:
        os.lseek(-1, claim(label), 0)
    except OSError:
        pass


class Cart:
    def __init__(self):
        mark('constructor')

    def total(self):
        return sorted([1, 2], key=lambda item:
                      mark('callback') or item)

    @property
    def size(self):
        return [mark('comprehension') for _ in range(1)]


def generator():
    try:
        yield mark('generator')
        yield mark('resumed')
    except KeyError:
        yield mark('thrown')


def delegate():
    yield from generator()


async def coroutine(depth):
    await asyncio.sleep(0)
    return await coroutine(depth - 1) if depth else mark('coroutine')


def größe():
    (lambda: 大きさ())()


def 大きさ():
    mark('unicode')


def descend(depth, label):
    return descend(depth - 1, label) if depth else mark(label)


def through_c(depth):
    if depth:
        native.planted_call(ctypes.CFUNCTYPE(None)(lambda: through_c(depth - 1)))
    else:
        mark('through-c')


def threads_run():
    barrier = threading.Barrier(40)
    threads = [threading.Thread(target=lambda: (barrier.wait(), mark('thread'), barrier.wait()))
               for _ in range(barrier.parties)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def code_churn():
    """Each function is freed, and the next takes its address. They differ in one thing at a time."""
    for i in range(120):
        name, file, gap = (i if i % 3 == which else 0 for which in range(3))
        space = {'mark': mark}
        exec(compile(f'def made_{name:03}_at_run_time():\n' + '\n' * (gap // 3) + ' mark("churn")',
                     f'/no/such/{file:03}/directory/of/modules.py', 'exec'), space)
        space.popitem()[1]()
        space.clear()


def odd_code():
    for file in ('/a b/\udcff;\U0001f40d.py', '/' + 'long/' * 300):
        exec(compile('x = 0\n' * 2000 + 'mark("odd")\n' + 'x = 1\n' * 10, file, 'exec'))


def interpreters_run():
    """The thread has a state in each, and the main one is the last to be searched."""
    module = importlib.import_module('_interpreters' if sys.version_info >= (3, 13) else '_xxsubinterpreters')
    others, number = [module.create() for _ in range(2)], os.getpid() << 20 | next(numbers)
    module.run_string(others[0], f'''import os, sys
os.write({claims}, b"{number}\\tinner\\t<module> at %s:3\\n" % sys._getframe().f_code.co_filename.encode())
try: os.lseek(-1, {number}, 0)
except OSError: pass''')
    mark('outer')
    threads_run()
    for other in others:
        module.destroy(other)


def forked():
    child = os.fork()
    if not child:
        mark('child')
        threads_run()
        os._exit(0)
    os.waitpid(child, 0)


def main():
    for _ in range(30):
        Cart()
    Cart().total()
    Cart().size
    steps = delegate()
    next(steps), next(steps), steps.throw(KeyError())
    asyncio.run(coroutine(3))
    größe()
    descend(50, 'deep')
    sys.setrecursionlimit(3000)
    descend(2100, 'too-deep')
    through_c(2)
    forked()
    threads_run()
    native.planted_threads(ctypes.CFUNCTYPE(None)(lambda: mark('c-thread')))
    interpreters_run()
    code_churn()
    odd_code()


if len(sys.argv) > 2:
    open(sys.argv[2] + '.ready', 'w').close()
    open(sys.argv[2]).close()
    Cart().total()
else:
    main()
