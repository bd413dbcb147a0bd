"""What is asked about a program at each place, and the script that asks it."""
import struct
from dataclasses import dataclass

from model import leaves

REFUSED = 0x5eedfacade5eed
MOST_OPERANDS = 24


@dataclass
class Question:
    role: str  # parameter, local, global or result
    name: str
    path: tuple
    scalar: object
    value: object
    earlier: object  # what it held before its function's first statement

    def target(self):
        text = f'${self.name}' if self.name.isidentifier() else f'@var("{self.name}")'
        for step, following in zip(self.path, self.path[1:] + (None,)):
            if isinstance(step, int):
                text += f'[{step}]'
            elif step != '*':
                text += f'->{step}'
            elif following == '*' or not isinstance(following, str):
                text += '[0]'
        return text

    def is_text(self):
        return self.scalar.bits > 80

    def operand(self):
        if self.is_text():
            return f'@choose_defined({self.target()}$, "?")'
        return f'@choose_defined({self.target()}, {REFUSED})'

    def parse(self, word):
        """What the script's answer means, or None for a refusal."""
        if word in ('?', str(REFUSED)):
            return None
        number = int(word, 0)
        if self.scalar.kind == 'real':
            return struct.unpack('d', struct.pack('q', number))[0]
        return number % 2 ** 64 if self.scalar.name == 'u64' else number


@dataclass
class Place:
    kind: str  # entry, line or return
    function: str
    line: int
    questions: list


def ask(role, variable, name=None, step=0):
    return [Question(role, name or variable.name, path, scalar, value + step, value)
            for path, scalar, value in leaves(variable.type, variable.value)]


def places_of(program):
    language, places = program.language, []
    for function in program.functions:
        asked = {
            'entry': [ask('parameter', p) for p in function.parameters],
            'line': [ask('local', v, step=v.step) for v in function.parameters + function.locals],
            'return': [ask('result', r, language.result_name(function, i))
                       for i, r in enumerate(function.results)]}
        places += [Place(kind, language.prefix + function.name, function.line, sum(lists, []))
                   for kind, lists in asked.items() if kind != 'return' or language.has_returns]
    asked = [ask('global', g, language.prefix + g.name) for g in program.globals[::5]]
    return places + [Place('entry', language.prefix + 'finish', 0, sum(asked, []))]


def probe_write(name, source, number, place):
    """Each line that it prints has the program, the place, the first question and the answers."""
    point = {'entry': f'function("{place.function}").call',
             'line': f'statement("{place.function}@{source}:{place.line}") ?',
             'return': f'function("{place.function}").return'}[place.kind]
    lines = [f'probe process("./{name}").{point} {{']
    for first in range(0, max(len(place.questions), 1), MOST_OPERANDS):
        part = place.questions[first:first + MOST_OPERANDS]
        formats = ''.join(' %s' if q.is_text() else ' %d' for q in part)
        operands = ''.join(',\n\t\t' + q.operand() for q in part)
        lines.append(f'\tprintf("{name} {number} {first}{formats}\\n"{operands})')
    return '\n'.join(lines + ['}', ''])
