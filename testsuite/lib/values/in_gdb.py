"""Runs in gdb: answers the questions in PROGRAM.asked as its user would, into PROGRAM.gdb."""
import json

import gdb


def step_take(value, step):
    if step == '*':
        return value.dereference()
    if step in ('real', 'imag'):
        gdb.set_convenience_variable('whole', value)
        return gdb.parse_and_eval(f'$_c{step}($whole)')
    return value[step]


def answer(find, name, path, is_real):
    try:
        value = find(name)
        for step in path:
            value = step_take(value, step)
        if is_real:
            return float(value)
        return int(value) if value.type.sizeof <= 8 else int(value.format_string(format='d'))
    except (gdb.error, RuntimeError, ValueError, TypeError, AttributeError, KeyboardInterrupt):
        return None


def called_frame():
    frame = gdb.newest_frame()
    while frame.type() == gdb.INLINE_FRAME:
        frame = frame.older()
    return frame


def variable_find(name):
    try:
        return called_frame().read_var(name)
    except ValueError:
        return gdb.parse_and_eval(name)


def record(number, find):
    answers[number] = [answer(find, *question) for question in places[number]['questions']]


class Return(gdb.FinishBreakpoint):
    def stop(self):
        record(self.place, lambda name: self.return_value if name == 'return' else None)
        return False


class Stop(gdb.Breakpoint):
    def stop(self):
        hits.append(self.place)
        return True


program = gdb.current_progspace().filename
with open(program + '.asked') as file:
    places = json.load(file)
answers, hits = {}, []
for index, place in enumerate(places):
    if place['where']:
        Stop(place['where'], internal=True).place = index
# Some values fail an assertion of gdb's, which then interrupts only the question in hand.
gdb.execute('maintenance set internal-error quit no')
gdb.execute('maintenance set internal-error corefile no')
gdb.execute('maintenance set internal-error backtrace off')
gdb.execute('run')
while hits:
    for index in hits:
        record(index, variable_find)
        # A function's return comes right after its line, and gdb has no results in Go.
        if places[index]['returns']:
            Return(called_frame(), internal=True).place = index + 1
    # Gdb may lose track of a program whose threads are exiting.
    if len(places) - 1 in hits:
        break
    hits.clear()
    gdb.execute('continue')
with open(program + '.gdb', 'w') as file:
    json.dump(answers, file)
