#!/usr/bin/env python3
"""usage: tails.py program SEED | check SEED OUTPUT LOST

Makes a random C++ program whose functions call, tail-call, throw and longjmp among themselves, and
checks the calls and returns that were seen of those whose names start with p. The oracle is the
same program, run here.
"""
import collections
import random
import sys

FUNCTIONS, CASES, ROUNDS, FUEL = 12, 6, 60, 7
NEAR = 'value call tail tail cold loop'.split()
FAR = 'indirect library'.split()
UNWINDING = 'throw leap catch land'.split()

PRELUDE = '''#include <csetjmp>
#define KEPT extern "C" __attribute__((noinline, weak))
typedef long function(long, long);
extern "C" long library_call(long, long, function *);
static std::jmp_buf *latest;
static volatile long sink;
KEPT __attribute__((cold)) void rarely() { sink = 1; }
KEPT long leap() { std::longjmp(*latest, 1); }
KEPT long land(long x, long fuel, function *f)
{
	std::jmp_buf here, *outer = latest;
	volatile long result = 7;

	latest = &here;
	try {
		if (!setjmp(here))
			result = f(x, fuel);
	} catch (int) {
	}
	latest = outer;
	return result;
}
'''
BODIES = {
    'value': 'return x + {k};',
    'call': 'return {f}({x}, fuel - 1) % 1000 + {k};',
    'tail': 'return {f}({x}, fuel - 1);',
    'cold': 'rarely(); return {f}({x}, fuel - 1) % 1000;',
    'loop': 'for (long i = 0; i < fuel; i++) sink = i; return {k};',
    'indirect': 'return pointer_{f}({x}, fuel - 1);',
    'library': 'return library_call({x}, fuel - 1, {f});',
    'throw': 'throw 1;',
    'leap': 'return leap();',
    'catch': 'try {{ return {f}({x}, fuel - 1); }} catch (int) {{ return {k}; }}',
    'land': 'return land({x}, fuel - 1, {f});',
}


class Thrown(Exception):
    pass


class Leapt(Exception):
    pass


class Program:
    """Of every three seeds, one has no far calls, one has no unwinding, and one has both."""

    def __init__(self, seed):
        rng = random.Random(seed)
        kinds = NEAR + [UNWINDING, FAR, UNWINDING + FAR][seed % 3]
        self.may_lose = seed % 3 == 2
        names = [rng.choice('ppq') + str(i) for i in range(FUNCTIONS)]
        # A compiler may turn a function's call of itself into a loop.
        self.functions = {
            name: [(rng.choice(kinds), rng.choice([f for f in names if f != name]),
                    rng.randrange(2, 99)) for _ in range(rng.randint(1, CASES))]
            for name in names}
        self.roots = [(rng.choice(names), rng.randrange(1000)) for _ in range(ROUNDS)]
        self.events = collections.Counter()

    def text(self):
        lines = [PRELUDE]
        for name in self.functions:
            lines += [f'KEPT function {name};', f'function *volatile pointer_{name} = {name};']
        for name, cases in self.functions.items():
            lines += [f'KEPT long {name}(long x, long fuel) {{', 'if (!fuel) return x;',
                      f'switch (x % {len(cases)}) {{']
            for i, (kind, callee, k) in enumerate(cases):
                body = BODIES[kind].format(f=callee, k=k, x=f'(x * {k} + 1) % 1009')
                lines.append(f'{f"case {i}" if i else "default"}: {body}')
            lines.append('} }')
        roots = ' '.join(f'land({x}, {FUEL}, {name});' for name, x in self.roots)
        return '\n'.join(lines + [f'int main() {{ {roots} }}'])

    def case_run(self, case, x, fuel):
        kind, callee, k = case
        if kind in ('throw', 'leap'):
            raise Thrown if kind == 'throw' else Leapt
        if kind in ('value', 'loop'):
            return k + x * (kind == 'value')
        try:
            result = self.call(callee, (x * k + 1) % 1009, fuel - 1)
        except {'catch': Thrown, 'land': (Thrown, Leapt)}.get(kind, ()):
            return k if kind == 'catch' else 7
        return {'call': result % 1000 + k, 'cold': result % 1000}.get(kind, result)

    def call(self, name, x, fuel):
        cases = self.functions[name]
        self.events[f'call {name} {x} {fuel}'] += name[0] == 'p'
        result = self.case_run(cases[x % len(cases)], x, fuel) if fuel else x
        self.events[f'return {name} {x} {fuel} {result}'] += name[0] == 'p'
        return result

    def check(self, seen, lost):
        for name, x in self.roots:
            try:
                self.call(name, x, FUEL)
            except (Thrown, Leapt):
                pass
        missing, false = self.events - seen, seen - self.events
        count = sum(missing.values())
        print(f'{sum(seen.values())} events, {count} missing, {lost} said to be lost')
        if false or any(event.startswith('call') for event in missing) or count > lost:
            sys.exit(f'false: {dict(false)}\nmissing: {dict(missing)}')
        if lost and not self.may_lose:
            sys.exit('nothing should be lost')


def main():
    program = Program(int(sys.argv[2]))
    if sys.argv[1] == 'program':
        print(program.text())
        return
    with open(sys.argv[3], encoding='ascii') as output:
        program.check(collections.Counter(output.read().splitlines()), int(sys.argv[4]))


main()
