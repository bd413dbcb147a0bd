"""Writes a program in Go."""
from language import Language
from model import Array, Pointer, Record, Scalar

KINDS = {'signed': 'int', 'unsigned': 'uint', 'real': 'float'}


class Go(Language):
    suffix = 'go'
    main = 'func main() {'
    prefix = 'main.'
    most_results = 3
    record_flavors = 7 * ['plain'] + ['empty']
    # A parameter with no name may be missing from the DWARF, and a deferred call repeats results.
    function_flavors = ['plain', 'plain', 'named', 'named', 'blank', 'deferring']

    @property
    def has_returns(self):
        return not self.is_32_bit

    def result_name(self, function, index):
        if function.flavor == 'named':
            return function.results[index].name
        return f'~r{index}' if index else 'return'

    def spell(self, type_):
        if isinstance(type_, Pointer):
            return '*' + self.spell(type_.target)
        if isinstance(type_, Array):
            return f'[{type_.count}]{self.spell(type_.element)}'
        if isinstance(type_, Record) or type_.kind == 'bool':
            return type_.name
        return f'{KINDS[type_.kind]}{type_.bits}'

    def literal(self, type_, value):
        if isinstance(type_, Pointer):
            return '&' + value.name
        if isinstance(type_, Scalar) and type_.kind == 'bool':
            return str(bool(value)).lower()
        if isinstance(type_, Scalar):
            return f'{self.spell(type_)}({value})'
        types = ([type_.element] * type_.count if isinstance(type_, Array) else
                 [member for _, member in type_.members])
        return '%s{%s}' % (self.spell(type_), ', '.join(map(self.literal, types, value)))

    def copy(self, variable):
        return variable.source

    def use(self, variable, path, scalar):
        text = variable.name
        for step in path:
            text = (f'(*{text})' if step == '*' else f'{text}[{step}]' if isinstance(step, int) else
                    f'{text}.{step}')
        return f'if {text} {{ sink++ }}' if scalar.kind == 'bool' else f'sink += int64({text})'

    def definition(self, record):
        members = '; '.join(f'{name} {self.spell(member)}' for name, member in record.members)
        return f'type {record.name} struct {{ {members} }}'

    def preamble(self, program):
        return ['package main', 'var sink int64',
                '//go:noinline', 'func halt(n int64) { sink += n }',
                'var all []interface{}', '//go:noinline',
                'func finish() { all = []interface{}{%s} }' % ', '.join('&' + g.name
                                                                        for g in program.globals),
                *map(self.definition, program.records),
                *(f'var {g.name} = {self.literal(g.type, g.value)}' for g in program.globals)]

    def opening(self, function):
        parameters = [f'{p.name} {self.spell(p.type)}' for p in function.parameters]
        results = [f'{r.name * (function.flavor == "named")} {self.spell(r.type)}'
                   for r in function.results]
        if function.flavor == 'blank':
            parameters = ['_ int16', '_ [2]int64'] + parameters
        return ['//go:noinline',
                f'func {function.name}({", ".join(parameters)}) ({", ".join(results)}) {{',
                'defer func() { recover() }()' * (function.flavor == 'deferring')]

    def local(self, variable):
        return f'{variable.name} := {self.initial(variable)}; _ = {variable.name}'

    def call(self, function):
        names = ', '.join(r.name for r in function.results)
        arguments = ['1', '[2]int64{2, 3}'] * (function.flavor == 'blank')
        arguments += map(self.initial, function.parameters)
        return (f'{names} := {function.name}({", ".join(arguments)}); '
                f'{", ".join("_" for _ in function.results)} = {names}')
