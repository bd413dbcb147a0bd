"""The compilers, levels and linkers that programs are built with."""
from dataclasses import dataclass

from language_c import C, Cxx
from language_go import Go
from language_rust import Rust


@dataclass
class Build:
    group: str  # what its figures are counted under
    language: object
    command: str  # which "-o PROGRAM SOURCE" completes

    def is_optimized(self):
        return not self.group.endswith(('-O0', '-N -l'))


def c_build(compiler, level, options=''):
    language = (Cxx if '++' in compiler else C)('-m32' in options)
    quiet = '-w -Wno-psabi' + ' -Wno-narrowing' * ('++' in compiler)
    group = f'{compiler} {level}'
    if '++' in compiler and '-m32' in options:
        # The C driver needs no 32-bit C++ library.
        compiler = {'g++': 'gcc', 'clang++': 'clang'}[compiler] + ' -fno-rtti -fno-exceptions'
    return Build(group, language, f'{compiler} -g {level} {options} {quiet}')


def rust_build(level, options=''):
    return Build(f'rustc -O{level}', Rust(False), f'rustc -g -C opt-level={level} {options}')


def go_build(is_optimized, environment='', options=''):
    level = '' if is_optimized else '-gcflags="-N -l"'
    return Build('go' if is_optimized else 'go -N -l', Go('386' in environment),
                 f'{environment} go build {options} {level}')


LLD = '-fuse-ld=lld'
QUICK = [c_build('gcc', '-O0'), c_build('gcc', '-O2', '-m32'), c_build('g++', '-O2', LLD),
         c_build('clang', '-O2', LLD), c_build('clang++', '-O0'),
         rust_build(0), rust_build(2), go_build(False), go_build(True)]

ALL = [c_build(compiler, level, options)
       for compiler in ('gcc', 'g++', 'clang', 'clang++')
       for level, choices in (('-O0', ('', LLD + ' -gdwarf-4', '-m32')),
                              ('-O2', ('', LLD + ' -gdwarf-4', '-m32',
                                       '-flto ' + LLD * ('clang' in compiler))),
                              ('-Os', ('-fstack-protector-all',)))
       for options in choices]
ALL += [rust_build(level, f'-C link-arg=-fuse-ld={linker}')
        for level in (0, 2) for linker in ('bfd', 'lld')]
GO_WAYS = [(), ('GOARCH=386',),
           *(('CGO_ENABLED=1 CC=gcc',
              f'-ldflags="-linkmode=external -extldflags=-fuse-ld={linker}"')
             for linker in ('bfd', 'lld'))]
ALL += [go_build(is_optimized, *way) for is_optimized in (False, True) for way in GO_WAYS]
