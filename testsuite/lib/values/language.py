"""What the writers of source files share."""
from model import Record, Scalar, leaves

INTEGERS = [Scalar(f'{kind[0] if kind == "unsigned" else "i"}{bits}', kind, bits)
            for kind in ('signed', 'unsigned') for bits in (8, 16, 32, 64)]
REALS = [Scalar('f32', 'real', 32), Scalar('f64', 'real', 64)]
BOOL = Scalar('bool', 'bool', 1)
WIDE = Scalar('i128', 'signed', 128)


class Language:
    scalars = INTEGERS + 2 * REALS + [BOOL]
    elements = INTEGERS + REALS
    constructed = ()  # flavors of records that cannot be given an array
    passes_arrays = True
    most_results = 1
    has_returns = True  # that can be probed
    prefix = ''  # of the names of functions and globals

    def __init__(self, is_32_bit):
        self.is_32_bit = is_32_bit

    def members(self, program, flavor):
        """The types of a record's members, if its flavor settles them."""
        return [] if flavor == 'empty' else None

    def record(self, name, flavor, types):
        return Record(name, flavor, [(f'm{i}', member) for i, member in enumerate(types)])

    def result_name(self, function, index):
        return 'return'

    def initial(self, variable):
        if variable.source:
            return self.copy(variable)
        return self.literal(variable.type, variable.value)

    def uses(self, variables):
        """Statements that keep the values alive."""
        return [self.use(variable, path, scalar) for variable in variables if variable.is_used
                for path, scalar, _ in leaves(variable.type, variable.value)]

    def write(self, program):
        """Also gives each function its line."""
        lines = self.preamble(program)
        for number, function in enumerate(program.functions):
            lines += self.opening(function)
            lines += [f'{p.name} += {p.step};' for p in function.parameters if p.step]
            lines += [self.local(variable) for variable in function.locals]
            lines += [f'halt({number});']
            function.line = len(lines)
            lines += self.uses(function.parameters + function.locals)
            lines += [f'return {", ".join(map(self.initial, function.results))};', '}']
        lines += [self.main]
        for function in program.functions:
            lines += ['{', self.call(function), *self.uses(function.results), '}']
        return '\n'.join(lines + ['finish();', '}', ''])
