#!/usr/bin/env python3
"""usage: serial.py script SEED | check SEED OUTPUT

Makes a random script whose events, timers and procfs handler share globals of every placement, and
checks what it printed while events went on during its slow reports.

The oracle is the serial order. Each statement is also written in Python. Every handler starts its
output with its name and its inputs, so the output claims an order, and running the handlers one at
a time in that order has to print exactly the same. In a *quiet* script events print nothing: they
number themselves, take their inputs from that, and a report says how many came before it.
"""
import random
import sys

KEYS = 12
# How events use a global decides where it lives.
FOLDED = ['sum', 'store', 'text', 'stat']
ROLES = FOLDED + 'shared striped ring capped setting local'.split()


class Code:
    """The same thing in both languages. Python's is a list of lines if it is a statement."""

    def __init__(self, stap, python=None):
        self.stap, self.python = stap, stap if python is None else python


def join(template, *parts, python=None):
    return Code(template.format(*(p.stap for p in parts)),
                (python or template).format(*(p.python for p in parts)))


def simple(code):
    return Code(code.stap + ';', [code.python])


def sequence(statements):
    return Code(' '.join(s.stap for s in statements), [x for s in statements for x in s.python])


def nest(stap, python, body):
    return Code(f'{stap} {{ {body.stap} }}', [python] + ['    ' + x for x in body.python])


def say(*parts):
    return simple(Code(f'printdln(" ", {", ".join(p.stap for p in parts)}, "")',
                       f'say({", ".join(p.python for p in parts)})'))


class Global:
    def __init__(self, index, role, is_array):
        self.name, self.role = f'{role}{index}', role
        self.is_array = is_array or role in ('striped', 'ring', 'capped')

    def declaration(self):
        return self.name + {'ring': '%[5]', 'capped': '[6]'}.get(self.role, '')

    def element(self, key):
        return Code(self.name + (f'[{key.stap}]' if self.is_array else ''),
                    f'{self.name}[{key.python if self.is_array else 0}]')

    def number(self, key):
        if self.role == 'stat':
            return join('(@count({0}) ? @sum({0}) : 0)', self.element(key), python='{0}')
        if self.role == 'text':
            return join('strtol({}, 10)', self.element(key), python='int({} or 0)')
        return self.element(key)


class Table(dict):
    """A global in Python. A scalar is its row 0."""

    def __init__(self, role):
        super().__init__()
        self.role = role

    def __missing__(self, key):
        return '' if self.role == 'text' else 0

    def __setitem__(self, key, value):
        if key not in self and self.role == 'capped' and len(self) == 6:
            raise OverflowError
        if key not in self and self.role == 'ring' and len(self) == 5:
            del self[next(iter(self))]
        super().__setitem__(key, value)


class Script:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.quiet = seed % 4 == 0
        roles = self.random.sample(ROLES, self.pick(3, 5, 7)) + [self.pick(*FOLDED)] * 2
        self.globals = [Global(i, role, self.pick(0, 1)) for i, role in enumerate(roles)]
        self.functions, self.walked, self.loops = [], [], 0

    def pick(self, *choices):
        return self.random.choice(choices)

    def update(self, g, key, value, adds):
        target = g.element(key)
        if g.role == 'stat':
            return simple(join('{} <<< {}', target, value, python='{} += {}'))
        if g.role == 'text':
            return simple(join('{} = sprint({} % 3)', target, value, python='{} = str({} % 3)'))
        write = simple(join('{} += {}' if adds else '{} = {}', target, value))
        return self.attempt(write) if g.role == 'capped' else write

    def attempt(self, body):
        failed = simple(Code('x += 3'))
        return sequence([nest('try', 'try:', body), nest('catch', 'except ArithmeticError:', failed)])

    @staticmethod
    def remove(g, key):
        if key and g.is_array:
            return simple(Code(f'delete {g.name}[{key.stap}]', f'{g.name}.pop({key.python}, 0)'))
        return simple(Code(f'delete {g.name}', f'{g.name}.clear()'))

    def event_statement(self, g):
        key = Code('k' if g.role == 'striped' else self.pick('k', f'(x % {KEYS})'))
        value = Code(self.pick('v', 'k', '(x % 100)', '1'))
        read = simple(join('x = (x * 3 + {}) % 1009', g.number(key)))
        if g.role in FOLDED:
            return self.update(g, key, value, g.role == 'sum')
        if g.role == 'setting':
            return read
        rare = g.role == 'shared' and self.pick(0, 0, 1)
        remove = nest(f'if (x % {97 if rare else 5} == 0)', f'if x % {97 if rare else 5} == 0:',
                      self.remove(g, None if rare else key))
        return sequence([self.update(g, key, value, self.pick(0, 1)), self.pick(read, remove), read])

    def event(self):
        used = [g for g in self.globals if g.role != 'local']
        statements = [self.event_statement(g) for g in used + self.random.sample(used, 2)]
        self.random.shuffle(statements)
        if self.quiet:
            start = simple(Code(f'v = ++count % 1000; k = v * 7 % {KEYS}; made++',
                                f'count[0] += 1; v = count[0] % 1000; k = v * 7 % {KEYS}'))
            return sequence([start, simple(Code('x = v'))] + statements)
        return sequence([say(Code('"event"'), Code('k'), Code('v')), simple(Code('x = v'))] +
                        statements + [say(Code('x'))])

    def number(self, depth):
        if depth <= 0:
            return Code(self.pick('x', 'y', 'i', '2', '7'))
        a, b = self.number(depth - 1), self.number(0)
        g = self.pick(*self.globals)
        return self.pick(
            a, join('(({} + {}) % 1009)', a, b), join('({} % 1009)', g.number(self.key())),
            join('({0} > {1} ? {0} : 5)', a, b, python='({0} if {0} > {1} else 5)'),
            join('({} in ' + g.name + ')', self.key(), python='int({} in ' + g.name + ')')
            if g.is_array else b)

    def key(self):
        return join('({} % ' + str(KEYS) + ')', self.number(0))

    def write(self):
        g = self.pick(*([g for g in self.globals if g not in self.walked] or [None]))
        if not g:
            return simple(Code('y += 1'))
        return self.pick(self.remove(g, self.pick(None, self.key())),
                         self.update(g, self.key(), self.number(2), self.pick(0, 1)))

    def walk(self, g, body):
        """Only a ring's own order is the same wherever it lives."""
        limit = self.pick(3, 100)
        rows = f'list({g.name})' if g.role == 'ring' else f'sorted({g.name})'
        order = '' if g.role == 'ring' else '+'
        return nest(f'foreach (i{order} in {g.name} limit {limit})', f'for i in {rows}[:{limit}]:', body)

    def loop(self, depth):
        g = self.pick(*self.globals)
        self.walked.append(g)
        self.loops += 1
        body = self.block(depth)
        self.loops -= 1
        self.walked.pop()
        if g.is_array:
            return self.walk(g, body)
        turn = f'turn{self.loops}'
        return nest(f'for ({turn} = 0; {turn} < 3; {turn}++)', 'for _ in range(3):', body)

    def condition(self, body):
        test = join('{} % ' + self.pick('2', '3') + ' == 0', self.number(2))
        return nest(f'if ({test.stap})', f'if {test.python}:', body)

    def jump(self, in_function):
        word = self.pick('break', 'continue') if self.loops else None
        if in_function:
            leave = Code('return x')
        else:
            leave = Code('next', 'return')
        return self.condition(simple(Code(word) if word and self.pick(0, 1) else leave))

    def clock(self):
        """What the script printed is the only way to know it."""
        source = self.pick('gettimeofday_ns() % 997', 'randint(997)', 'jiffies() % 997')
        return simple(Code(f'y = {source}; printdln(" ", "clock", y, "")', 'y = told("clock")'))

    def statement(self, depth):
        choices = [self.write] * 3 + [
            lambda: simple(join('x = {}', self.number(2))),
            lambda: simple(join('y = {}', self.number(2))),
            lambda: say(self.number(2), Code('x'))]
        if self.functions and not self.walked:
            choices.append(lambda: simple(join(self.pick('x = ', '') + self.pick(*self.functions)[0] +
                                               '({}, {})', self.number(1), self.number(1))))
        if depth:
            divide = simple(join('x = 1000 / ({} % 3)', self.number(1), python='x = 1000 // ({} % 3)'))
            choices += [self.clock, lambda: self.jump(self.in_function), lambda: self.loop(depth),
                        lambda: self.loop(depth), lambda: self.condition(self.block(depth)),
                        lambda: self.attempt(sequence([self.write(), divide, self.block(depth)]))]
        return self.pick(*choices)()

    def block(self, depth, least=1):
        return sequence([self.statement(depth - 1) for _ in range(least + self.pick(0, 1, 2))])

    def dump(self, g):
        line = say(Code(f'"{g.name}"'), Code('i'), g.number(Code('i')))
        return self.walk(g, line) if g.is_array else line

    def header(self, name, value):
        start = Code(f'x = {value}; y = 1; i = 0', 'x = value; y = 1; i = 0')
        return [simple(start), say(Code(f'"{name}"'), Code('x'), Code('made' if self.quiet else '0', 'made'))]

    def report(self, name, value):
        slow = Code('for (j = 0; j < 3000; j++) effort += strlen(sprint(j))', 'pass')
        dumps = [self.dump(g) for g in self.random.sample(self.globals, 3)]
        statements = [self.block(3, 2), simple(slow)] + dumps
        self.random.shuffle(statements)
        return sequence(self.header(name, value) + statements)

    def make(self):
        self.in_function = True
        for index in range(self.pick(0, 1, 2)):
            body = sequence([simple(Code('i = 0')), self.block(2), simple(Code('return y'))])
            self.functions.append((f'f{index}', body))
        self.in_function = False
        last = Code('if (++ticks == 8) exit();', ['ticks[0] += 1; ended[0] = ticks[0] == 8'])
        quick = self.report('quick', 'ticks')
        self.handlers = {
            'event': ('event', self.event()),
            'quick': ('timer.ms(20)', sequence([last, quick])),
            'other': ('timer.ms(33)', self.report('other', 'ticks * 5')),
            'file': ('procfs("file").write', self.report('file', 'strtol($value, 10)')),
            'end': ('end', sequence(self.header('end', '(effort < 0)') +
                                    [self.dump(g) for g in self.globals])),
        }
        return self

    def stap(self):
        names = [g.declaration() for g in self.globals] + ['ticks', 'effort']
        lines = ['global ' + ', '.join(names + ['count', 'made'] * self.quiet),
                 'probe event = kernel.trace("sys_enter") {',
                 '\tif ($id != 8 || $regs->di != -1) next\n\tk = $regs->si; v = $regs->dx\n}']
        lines += [f'function {name}(x:long, y:long) {{ {body.stap} }}' for name, body in self.functions]
        lines += [f'probe {point} {{ {body.stap} }}' for point, body in self.handlers.values()]
        # This gives each its type and shape, whatever the rest does with it.
        types = sequence([self.update(g, Code('0'), Code('0'), 0) for g in self.globals])
        return '\n'.join(lines + [f'probe begin {{ if (target() < 0) {{ {types.stap} }} }}'])

    def python(self):
        routines = [nest('', f'def {name}(x, y):', body) for name, body in self.functions]
        routines += [nest('', f'def {name}(k, v, value, made):', body)
                     for name, (_, body) in self.handlers.items()]
        return '\n'.join(sequence(routines).python)


class Oracle:
    def __init__(self, script, lines):
        self.script, self.lines, self.at = script, lines, 0
        self.names = {g.name: Table(g.role) for g in script.globals}
        self.names.update({name: Table('') for name in ('ticks', 'ended', 'count')})
        self.names.update(say=self.say, told=self.told)
        exec(script.python(), self.names)

    def refuse(self, wanted):
        around = ''.join(f'    {line}\n' for line in self.lines[max(self.at - 6, 0):self.at + 1])
        sys.exit(f'line {self.at + 1}, the last of these, should be {wanted}:\n{around}')

    def words(self):
        return self.lines[self.at].split() if self.at < len(self.lines) else ['']

    def say(self, *values):
        if self.words() != [str(value) for value in values]:
            self.refuse(values)
        self.at += 1

    def told(self, name):
        value = int(self.words()[1]) if self.words()[0] == name else 0
        self.say(name, value)
        return value

    def check(self):
        """Returns the names of the handlers, in the order that they ran in."""
        order = []
        while 'end' not in order[-1:]:
            name, *inputs = self.words()
            if name not in self.script.handlers or (name == 'end') != self.names['ended'][0]:
                self.refuse('the start of `end`, or before an exit() of another handler')
            first, second = map(int, inputs)
            while self.script.quiet and self.names['count'][0] < second:
                if self.names['ended'][0]:
                    self.refuse('with no more events than at the exit()')
                self.names['event'](0, 0, 0, 0)
                order.append('event')
            self.names[name](first, second, first, self.names['count'][0])
            order.append(name)
        if self.at < len(self.lines):
            self.refuse('nothing')
        return order


def main():
    if sys.argv[1:2] + [len(sys.argv)] not in (['script', 3], ['check', 4]):
        sys.exit(__doc__)
    script = Script(int(sys.argv[2])).make()
    if sys.argv[1] == 'script':
        print(script.stap())
        return
    with open(sys.argv[3], encoding='utf-8') as output:
        order = Oracle(script, output.read().splitlines()).check()
    turns = sum((a == 'event') != (b == 'event') for a, b in zip(order, order[1:]))
    print(f'{order.count("event")} events, {order.count("file")} writes, {turns} turns')


if __name__ == '__main__':
    main()
