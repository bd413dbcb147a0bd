"""A random program, in no language yet: its types, its functions and the values planted in them."""
import random
from dataclasses import dataclass, field


@dataclass
class Scalar:
    name: str
    kind: str  # signed, unsigned, bool or real
    bits: int


@dataclass
class Pointer:
    target: object


@dataclass
class Array:
    element: object
    count: int


@dataclass
class Record:
    name: str
    flavor: str  # each language has its own
    members: list  # of (name, type); only the first of a union's holds a value


@dataclass
class Variable:
    name: str
    type: object
    value: object
    source: str = None  # the variable that it is copied from, so that it is no constant
    is_used: bool = True
    step: int = 0  # what the function's first statement adds to it


@dataclass
class Function:
    name: str
    flavor: str
    parameters: list = field(default_factory=list)
    locals: list = field(default_factory=list)
    results: list = field(default_factory=list)
    line: int = 0  # where its locals are looked at


def live_members(record):
    return record.members[:1] if record.flavor == 'union' else record.members


def leaves(type_, value, path=()):
    """Yields (path, scalar, value). A path has members' names, indexes, and '*' for a pointer."""
    if isinstance(type_, Scalar):
        yield path, type_, value
    elif isinstance(type_, Pointer):
        yield from leaves(type_.target, value.value, path + ('*',))
    elif isinstance(type_, Array):
        for index, item in enumerate(value):
            yield from leaves(type_.element, item, path + (index,))
    else:
        for (name, member), item in zip(live_members(type_), value):
            yield from leaves(member, item, path + (name,))


class Program:
    def __init__(self, language, seed, function_count):
        self.language, self.random = language, random.Random(seed)
        self.records, self.globals = [], []
        self.functions = [self.function(f'work{i}') for i in range(function_count)]

    def chance(self, odds):
        return self.random.random() < odds

    def type(self, depth=0):
        pick = self.random.random()
        if pick < 0.5 + depth * 0.25:
            return self.random.choice(self.language.scalars)
        if pick < 0.58 + depth * 0.25:
            return Pointer(self.type(depth + 1))
        if self.language.passes_arrays and self.chance(0.15):
            return self.array()
        return self.record(depth)

    def array(self):
        return Array(self.random.choice(self.language.elements), self.random.randint(1, 3))

    def record(self, depth):
        flavor = self.random.choice(self.language.record_flavors)
        types = self.language.members(self, flavor)
        if types is None:
            count = self.random.choice([1, 2, 2, 2, 3, 3, 5 - 2 * depth])
            types = [self.array() if self.chance(0.12) and flavor not in self.language.constructed
                     else self.type(depth + 1) for _ in range(count)]
        record = self.language.record(f'Shape{len(self.records)}', flavor, types)
        self.records.append(record)
        return record

    def value(self, type_):
        if isinstance(type_, Pointer):
            return self.global_(type_.target)
        if isinstance(type_, Array):
            return [self.value(type_.element) for _ in range(type_.count)]
        if isinstance(type_, Record):
            return [self.value(member) for _, member in live_members(type_)]
        if type_.kind == 'real':
            return self.random.randint(-99999, 99999) / 8
        if type_.kind == 'bool':
            return self.random.getrandbits(1)
        # There is room to add a step, and the least number, which C cannot spell, is left out.
        number = self.random.randrange(1, 2 ** type_.bits - 4)
        return number - 2 ** (type_.bits - 1) if type_.kind == 'signed' else number

    def global_(self, type_):
        value = self.value(type_)
        self.globals.append(Variable(f'plant{len(self.globals)}', type_, value))
        return self.globals[-1]

    def variable(self, name):
        type_ = self.type()
        if self.chance(0.2):
            return Variable(name, type_, self.value(type_), is_used=self.chance(0.9))
        source = self.global_(type_)
        return Variable(name, type_, source.value, source.name, self.chance(0.9))

    def function(self, name):
        function = Function(name, self.random.choice(self.language.function_flavors))
        for i in range(self.random.choice([0, 1, 2, 3, 4, 5, 7, 11])):
            parameter = self.variable(f'arg{i}_')
            # Of a constant that is moved into the function, DWARF has only the later value.
            if parameter.source and getattr(parameter.type, 'name', ' ')[0] in 'iu':
                parameter.step = 3 if self.chance(0.2) else 0
            function.parameters.append(parameter)
        function.locals = [self.variable(f'local{i}') for i in range(self.random.randint(1, 2))]
        function.results = [self.variable(f'out{i}')
                            for i in range(self.random.randint(1, self.language.most_results))]
        return function
