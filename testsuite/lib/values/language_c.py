"""Writes a program in C or in C++."""
from language import INTEGERS, REALS, WIDE, Language
from model import Array, Pointer, Record, Scalar

NAMES = {'f32': 'float', 'f64': 'double', 'f80': 'long double', 'i128': '__int128', 'bool': 'bool'}
ATTRIBUTES = {'packed': 'packed', 'aligned': 'aligned(16)', 'spacious': 'aligned(32)'}


class C(Language):
    suffix = 'c'
    main = 'int main(void) {'
    passes_arrays = False
    record_flavors = 6 * ['plain'] + [*ATTRIBUTES, 'union', 'bits', 'complex', 'empty']
    function_flavors = ['public', 'public', 'public', 'static', 'static', 'variadic', 'foreign']

    def __init__(self, is_32_bit):
        super().__init__(is_32_bit)
        self.scalars = 2 * self.scalars + [Scalar('f80', 'real', 80)] + [WIDE] * (not is_32_bit)

    def members(self, program, flavor):
        if flavor == 'bits':
            return [Scalar(base.name, base.kind, program.random.randint(3, base.bits - 1))
                    for base in program.random.sample(INTEGERS, 3)]
        if flavor in ('union', 'packed'):
            return program.random.sample(self.scalars, 2)
        if flavor == 'complex':
            return 2 * [program.random.choice(REALS)]
        return super().members(program, flavor)

    def record(self, name, flavor, types):
        if flavor == 'complex':
            return Record(name, flavor, list(zip(('real', 'imag'), types)))
        return super().record(name, flavor, types)

    def declare(self, type_, name):
        if isinstance(type_, Pointer):
            return self.declare(type_.target, '*' + name)
        if isinstance(type_, Array):
            return self.declare(type_.element, f'{name}[{type_.count}]')
        if isinstance(type_, Record) or type_.name in NAMES:
            return f'{NAMES.get(type_.name, type_.name)} {name}'
        return f'{"u" * (type_.kind == "unsigned")}int{type_.name[1:]}_t {name}'

    def braces(self, type_, value):
        if isinstance(type_, Pointer):
            return '&' + value.name
        if isinstance(type_, Array):
            return '{%s}' % ', '.join(self.braces(type_.element, item) for item in value)
        if isinstance(type_, Record) and type_.flavor == 'complex' and self.suffix == 'c':
            return '__builtin_complex(%s)' % ', '.join(self.literal(type_.members[0][1], part)
                                                       for part in value)
        if isinstance(type_, Record):
            return '{%s}' % ', '.join(self.braces(member, item)
                                      for (_, member), item in zip(type_.members, value))
        if type_ is WIDE:
            return f'(__int128)((unsigned __int128){value >> 64}LL << 64 | {value % 2 ** 64}ULL)'
        return f'{value}{dict(signed="LL", unsigned="ULL").get(type_.kind, "")}'

    def literal(self, type_, value):
        return f'({self.declare(type_, "")}){self.braces(type_, value)}'

    def copy(self, variable):
        return variable.source

    def use(self, variable, path, scalar):
        text = variable.name
        for step in path:
            text = (f'(*{text})' if step == '*' else f'{text}[{step}]' if isinstance(step, int) else
                    f'(__{step}__ {text})' if step in ('real', 'imag') else f'{text}.{step}')
        return f'sink = (long long){text};' + f' sink = {text} >> 64;' * (scalar is WIDE)

    def methods(self, record):
        return ''

    def definition(self, record):
        if record.flavor == 'complex':
            return f'typedef _Complex {self.declare(record.members[0][1], record.name)};'
        keyword = 'union' if record.flavor == 'union' else 'struct'
        attribute = ATTRIBUTES.get(record.flavor, '')
        members = ''.join(self.declare(member, name) +
                          (f' : {member.bits}; ' if record.flavor == 'bits' else '; ')
                          for name, member in record.members)
        return (f'typedef {keyword} __attribute__(({attribute})) {record.name} '
                f'{{ {members}{self.methods(record)}}} {record.name};')

    def preamble(self, program):
        return ['#include <stdbool.h>', '#include <stdint.h>', 'volatile long long sink;',
                # Through a pointer, so that nothing is known of the registers that it spares.
                'static void count(int n) { sink = n; }', 'void (*volatile halt)(int) = count;',
                '__attribute__((noinline)) void finish(void) { sink = -1; }',
                *map(self.definition, program.records),
                *(f'__attribute__((used)) {self.declare(g.type, g.name)} = '
                  f'{self.braces(g.type, g.value)};' for g in program.globals)]

    def is_variadic(self, function):
        return function.flavor == 'variadic' and bool(function.parameters)

    def opening(self, function):
        parameters = [self.declare(p.type, p.name) for p in function.parameters]
        head = {'static': 'static',
                'foreign': f'__attribute__(({"regparm(3)" if self.is_32_bit else "ms_abi"}))'}
        listed = ', '.join(parameters + ['...'] * self.is_variadic(function)) or 'void'
        lines = [f'{head.get(function.flavor, "")} __attribute__((noinline)) '
                 f'{self.declare(function.results[0].type, function.name)}({listed})', '{']
        if self.is_variadic(function):
            last = function.parameters[-1].name
            lines += [f'__builtin_va_list more; __builtin_va_start(more, {last});',
                      'sink = __builtin_va_arg(more, double); __builtin_va_end(more);']
        return lines

    def local(self, variable):
        return f'{self.declare(variable.type, variable.name)} = {self.initial(variable)};'

    def call(self, function):
        result = function.results[0]
        arguments = [*map(self.initial, function.parameters)] + ['2.5'] * self.is_variadic(function)
        return (f'{self.declare(result.type, result.name)} = '
                f'{function.name}({", ".join(arguments)});')


class Cxx(C):
    suffix = 'cc'
    constructed = ('destroyed', 'copied', 'defaulted', 'virtual')
    record_flavors = C.record_flavors + 2 * [*constructed, 'empty']

    def methods(self, record):
        if record.flavor not in self.constructed:
            return ''
        name, names = record.name, [member for member, _ in record.members]
        parameters = ', '.join(self.declare(member, own) for own, member in record.members)
        return (f'{name}({parameters}) : {", ".join(f"{m}({m})" for m in names)} {{}} ' + {
            'destroyed': f'~{name}() {{ sink = 1; }} ',
            'copied': f'{name}(const {name} &o) : {", ".join(f"{m}(o.{m})" for m in names)} {{}} ',
            'defaulted': f'{name}(const {name} &) = default; ~{name}() = default; ',
            'virtual': 'virtual void act() {} '}[record.flavor])

    def braces(self, type_, value):
        text = super().braces(type_, value)
        return type_.name + text if isinstance(type_, Record) else text

    def literal(self, type_, value):
        return self.braces(type_, value)
