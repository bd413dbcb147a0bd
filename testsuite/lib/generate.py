#!/usr/bin/env python3
"""usage: generate.py host|kernel|report FIRST_SEED COUNT

Prints a well-typed script that holds one random program for each seed. Each program has a handler
that runs EVENTS times, and a report at the end. With `host` the handlers run in begin probes. With
`kernel` they run at the events that `turns $((COUNT * 8))` makes. With `report` they run in a
timer, whose step makes the writes that events could see. All must print the same.
"""
import random
import sys

EVENTS = 8
NUMBERS = [0, 1, 2, 3, 7, 10, 63, 64, 255, -1, -2, -100, 2**31, 2**32 + 1, 2**63 - 1, -2**63]
STRINGS = ['', 'a', 'b', 'ab', 'seven77', 'eight888', 'sixteen-16-bytes', 'x y', '%d', '\\t', 'é']
NUMBER_FORMATS = ['%d', '%u', '%x', '%#X', '%o', '%5d', '%-6d|', '%+d', '%08x', '%.3d', '%p']
STRING_FORMATS = ['%s', '%6s', '%-6s|', '%.2s']
ARITHMETIC = '+ - * / % << >> >>> & | ^ && ||'.split()
COMPARISONS = '== != < <= > >='.split()
UPDATES = '= += -= *= /= %= <<= >>= &= |= ^='.split()
PATTERNS = ['a', '^a?b$', '[0-9]+', '^(s|e)', 't.*e']
# How a global is used decides where it lives, so each is used in just one of these ways.
ROLES = ('sum store text stat count total least most constant striped shared shared_text '
         'shared_array shared_stat').split()
AGGREGATIONS = {'count': '@count()', 'total': '@sum(%s)', 'least': '@min(%s)', 'most': '@max(%s)'}


class Global:
    def __init__(self, name, role, keys):
        self.name = '@' + name if role in AGGREGATIONS else name
        self.role, self.keys = role, keys


class Program:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.prefix = f'p{seed}_'
        self.globals = [self.make_global(i) for i in range(self.random.randint(4, 9))]
        self.functions = []
        self.loops = 0

    def pick(self, *choices):
        return self.random.choice(choices)

    def make_global(self, index):
        role = self.pick(*ROLES)
        if role in ('constant', 'shared', 'shared_text'):
            keys = ''
        elif role == 'striped':
            keys = 'n'
        else:
            keys = self.pick('n', 's', 'ns', 'sn', 'nn', *([] if role == 'shared_array' else ['']))
        return Global(f'{self.prefix}{role}{index}', role, keys)

    def find(self, *roles):
        found = [g for g in self.globals if g.role in roles]
        return self.pick(*found) if found else None

    def keys(self, g, depth):
        if g.role == 'striped':
            return '[owner]'
        keys = [f'({self.number(depth)}) % 3' if k == 'n' else self.string(depth) for k in g.keys]
        return '[' + ', '.join(keys) + ']' if keys else ''

    def element(self, g, depth):
        return g.name + self.keys(g, depth)

    def call(self, kind, depth):
        found = [name for name, result in self.functions if result == kind]
        if not found:
            return self.number(0) if kind == 'n' else self.string(0)
        return f'{self.pick(*found)}({self.number(depth)}, {self.string(depth)})'

    def number_read(self, depth):
        g = self.find('constant', 'striped', 'shared', 'shared_array', 'shared_stat')
        if not g:
            return 'n'
        if g.role == 'shared_stat':
            return f'{self.pick("@count", "@sum", "@max", "@avg")}({self.element(g, depth)})'
        if g.keys and self.pick(0, 0, 1):
            return f'({self.keys(g, depth)} in {g.name})'
        return self.element(g, depth)

    def number(self, depth):
        if depth <= 0:
            return self.pick('n', 'n', 'x', 'y', f'({self.pick(*NUMBERS)})')
        d = depth - 1
        return self.pick(
            lambda: self.number(0),
            lambda: self.number_read(d),
            lambda: self.number_read(d),
            lambda: f'({self.number(d)} {self.pick(*ARITHMETIC)} {self.number(d)})',
            lambda: f'({self.number(d)} {self.pick("+", "-", "*")} {self.number(d)})',
            lambda: f'({self.number(d)} {self.pick(*COMPARISONS)} {self.number(d)})',
            lambda: f'({self.string(d)} {self.pick(*COMPARISONS)} {self.string(d)})',
            lambda: f'({self.pick("-", "!", "~")}{self.number(d)})',
            lambda: f'({self.number(d)} ? {self.number(d)} : {self.number(d)})',
            lambda: self.pick('(x++)', '(--y)', f'(y {self.pick(*UPDATES)} {self.number(d)})'),
            lambda: f'strlen({self.string(d)})',
            lambda: f'({self.string(d)} =~ "{self.pick(*PATTERNS)}")',
            lambda: self.call('n', d))()

    def string(self, depth):
        if depth <= 0:
            return self.pick('s', 't', f'"{self.pick(*STRINGS)}"', f'"{self.pick(*STRINGS)}"')
        d = depth - 1
        shared = self.find('shared_text')
        return self.pick(
            lambda: self.string(0),
            lambda: shared.name if shared else 's',
            lambda: f'({self.string(d)} . {self.string(d)})',
            lambda: f'({self.number(d)} ? {self.string(d)} : {self.string(d)})',
            lambda: f'sprintf({self.format(d, "")})',
            lambda: f'substr({self.string(d)}, {self.number(d)} & 3, 9)',
            lambda: f'(t = {self.short_string(d)})',
            lambda: self.call('s', d))()

    def short_string(self, depth):
        return f'substr({self.string(depth)}, 0, 24)'

    def format(self, depth, end):
        pieces = [(self.pick(*NUMBER_FORMATS), self.number(depth)) if self.pick(0, 1) else
                  (self.pick(*STRING_FORMATS), self.string(depth))
                  for _ in range(self.pick(1, 2, 3))]
        formats, arguments = zip(*pieces)
        return f'"{" ".join(formats)}{end}", {", ".join(arguments)}'

    def update(self, g):
        target, value = self.element(g, 1), self.number(2)
        if g.role in AGGREGATIONS:
            return f'{target} = {AGGREGATIONS[g.role].replace("%s", value)}'
        if g.role == 'constant':
            return f'x += {g.name}'
        if g.role == 'sum':
            return target + self.pick('++', '--', f' += {value}', f' -= {value}')
        if g.role == 'store':
            return f'{target} = {value}'
        if g.role in ('text', 'shared_text'):
            return f'{target} = {self.short_string(2)}'
        if g.role in ('stat', 'shared_stat'):
            return f'{target} <<< {value} % 100000'
        return f'{target} {self.pick(*UPDATES)} {value}'

    def walk(self):
        g = self.find('shared_array')
        if not g:
            return 'y++;'
        if self.pick(0, 1):
            keys = [self.pick('*', 'n % 3' if k == 'n' else 's') for k in g.keys]
            return f'delete {g.name}[{", ".join(keys)}];'
        names = ', '.join(f'{k}key{i}' for i, k in enumerate(g.keys))
        return (f'foreach (value = [{names}] in {g.name}{self.pick("", "+", "-")} limit 3) '
                f'{{ printdln(" ", {names}, value); x += value }}')

    def loop(self, depth):
        self.loops += 1
        i = f'i{self.loops}'
        leave = f'if ({self.number(1)}) {self.pick("break", "continue")};'
        return f'for ({i} = 0; {i} < 3; {i}++) {{ x += {i}; {self.block(depth)} {leave} y++ }}'

    def statement(self, depth):
        simple = [lambda: self.update(self.pick(*self.globals)) + ';'] * 5 + [
            lambda: f'x {self.pick(*UPDATES)} {self.number(3)};',
            lambda: f's = {self.short_string(3)};',
            lambda: f'printf({self.format(2, chr(92) + "n")});',
            self.walk]
        nested = [lambda: f'if ({self.number(2)}) {self.block(depth)} else {self.block(depth)}',
                  lambda: f'try {self.block(depth)} catch {{ println("caught") }}',
                  lambda: self.loop(depth)]
        return self.pick(*simple, *(nested if depth else []))()

    def block(self, depth):
        return '{ ' + ' '.join(self.statement(depth - 1) for _ in range(self.pick(1, 2, 3))) + ' }'

    def function(self):
        name, kind = f'{self.prefix}f{len(self.functions)}', self.pick('n', 's')
        body = self.statement(0)
        result = self.number(2) if kind == 'n' else self.short_string(2)
        self.functions.append((name, kind))
        return (f'function {name}(n:long, s:string) {{\n\towner = @owner; x = 1; y = n; t = s\n'
                f'\t{body}\n\treturn {result}\n}}')

    def handler(self):
        # Every global is written somewhere, which gives it its type.
        statements = [self.update(g) for g in self.globals]
        statements += [self.statement(2) for _ in range(6)]
        self.random.shuffle(statements)
        lines = [f'\ttry {{ {s} }} catch {{ println("failed") }}\n' for s in statements]
        return (f'function {self.prefix}event(n:long) {{\n'
                '\towner = @owner; x = n * n; y = 5; s = sprint(n % 3); t = "t"\n'
                f'{"".join(lines)}\tprintdln(" ", x, y, s, t)\n}}')

    @staticmethod
    def report(g):
        """Rows are labelled and sorted afterwards, since their order depends on placement."""
        names = [f'{k}{i}' for i, k in enumerate(g.keys)]
        row = g.name + (f'[{", ".join(names)}]' if names else '')
        value = (f'@count({row}), @sum({row}), @count({row}) ? @min({row}) ^ @max({row}) : 0'
                 if 'stat' in g.role else row)
        shown = ', '.join([f'"{g.name}"'] + ([] if g.role == 'striped' else names) + [value])
        loop = f'foreach ([{", ".join(names)}] in {g.name}) ' if names else ''
        return f'probe end {{ {loop}rows[sprintd(" ", {shown})]++ }}'

    def text(self):
        lines = [f'global {g.name}' + (' = 11' if g.role == 'constant' else '')
                 for g in self.globals if g.role not in AGGREGATIONS]
        lines += [self.function() for _ in range(self.pick(0, 1, 2, 3))]
        return '\n'.join(lines + [self.handler()] + [self.report(g) for g in self.globals])


def call(program, first):
    return f'if (turn >= {first} && turn < {first + EVENTS}) {program.prefix}event(turn - {first});'


def trigger(half, program, first):
    if half == 'host':
        return f'probe begin {{ for (n = 0; n < {EVENTS}; n++) {program.prefix}event(n) }}'
    return f'probe turn {{ {call(program, first)} }}'


def main():
    if len(sys.argv) != 4 or sys.argv[1] not in ('host', 'kernel', 'report'):
        sys.exit(__doc__)
    half, first, count = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
    print('@define owner %(', 'tid()' if half == 'kernel' else '1', '%)')
    calls = []
    for index in range(count):
        program = Program(first + index)
        print(program.text())
        print(trigger(half, program, index * EVENTS))
        calls.append(call(program, index * EVENTS))
    print('global rows\nprobe end(1) { foreach (row+ in rows) println(row) }')
    if half == 'host':
        print('probe begin(1) { exit() }')
    else:
        print('probe turn = kernel.trace("sys_enter") {\n'
              '\tif ($regs->si != 0x7475726e) next\n\tturn = $regs->dx\n}\n'
              f'probe turn {{ if (turn == {count * EVENTS - 1}) exit() }}')
    if half == 'report':
        print(f'global ticks\nprobe timer.ms(2) {{ turn = ticks++; {" ".join(calls)}\n'
              f'\tif (turn == {count * EVENTS}) exit() }}')


if __name__ == '__main__':
    main()
