"""Writes a program in Rust."""
from language import WIDE, Language
from model import Array, Pointer, Record, Scalar

ATTRIBUTES = {'c': '#[repr(C)]', 'aligned': '#[repr(align(16))]'}


class Rust(Language):
    suffix = 'rs'
    main = 'fn main() {'
    scalars = 2 * Language.scalars + [WIDE]
    record_flavors = 4 * ['plain'] + ['tuple', 'tuple', 'c', 'c', 'aligned', 'empty']
    function_flavors = ['private', 'private', 'private', 'public', 'foreign']

    def record(self, name, flavor, types):
        if flavor == 'tuple':
            return Record(name, flavor, [(f'__{i}', member) for i, member in enumerate(types)])
        return super().record(name, flavor, types)

    def spell(self, type_):
        if isinstance(type_, Pointer):
            return f"&'static {self.spell(type_.target)}"
        if isinstance(type_, Array):
            return f'[{self.spell(type_.element)}; {type_.count}]'
        if isinstance(type_, Record) and type_.flavor == 'tuple':
            return '(%s)' % ''.join(self.spell(member) + ', ' for _, member in type_.members)
        return type_.name

    def literal(self, type_, value):
        if isinstance(type_, Pointer):
            return '&' + value.name
        if isinstance(type_, Array):
            return '[%s]' % ', '.join(self.literal(type_.element, item) for item in value)
        if isinstance(type_, Scalar):
            return str(bool(value)).lower() if type_.kind == 'bool' else f'{value}{type_.name}'
        items = [(name, self.literal(member, item))
                 for (name, member), item in zip(type_.members, value)]
        if type_.flavor == 'tuple':
            return '(%s)' % ''.join(text + ', ' for _, text in items)
        return '%s { %s }' % (type_.name, ', '.join(f'{name}: {text}' for name, text in items))

    def copy(self, variable):
        return f'unsafe {{ std::ptr::read_volatile(&{variable.source}) }}'

    def use(self, variable, path, scalar):
        text = variable.name
        for step in path:
            text = (f'(*{text})' if step == '*' else f'{text}[{step}]' if isinstance(step, int) else
                    f'({text}).{step.strip("_")}')
        return f'keep({text} as i64);' + f' keep(({text} >> 64) as i64);' * (scalar is WIDE)

    def definition(self, record):
        members = ', '.join(f'{name}: {self.spell(member)}' for name, member in record.members)
        return (f'#[derive(Clone, Copy)] {ATTRIBUTES.get(record.flavor, "")} '
                f'pub struct {record.name} {{ {members} }}')

    def preamble(self, program):
        return ['#![allow(warnings)]', 'static mut SINK: i64 = 0;',
                '#[inline(never)] fn keep(n: i64) {',
                'unsafe { std::ptr::write_volatile(&mut SINK, n) } }',
                '#[inline(never)] fn halt(n: i64) { keep(n + std::process::id() as i64) }',
                '#[inline(never)] fn finish() { keep(-1); keep(-2) }',
                *(self.definition(r) for r in program.records if r.flavor != 'tuple'),
                *(f'#[used] static {g.name}: {self.spell(g.type)} = '
                  f'{self.literal(g.type, g.value)};' for g in program.globals)]

    def opening(self, function):
        head = {'public': '#[no_mangle] pub', 'foreign': 'extern "C"'}.get(function.flavor, '')
        parameters = ', '.join(f'{"mut " * bool(p.step)}{p.name}: {self.spell(p.type)}'
                               for p in function.parameters)
        return [f'#[inline(never)] {head} fn {function.name}({parameters}) -> '
                f'{self.spell(function.results[0].type)} {{']

    def local(self, variable):
        return f'let {variable.name} = {self.initial(variable)};'

    def call(self, function):
        arguments = ', '.join(map(self.initial, function.parameters))
        return f'let {function.results[0].name} = {function.name}({arguments});'
