"""usage: main.py make quick|all SEED [PATTERN] | judge

Compares the values that Tapline reads with those that were planted, and with what gdb reads.

`make` writes and builds programs in the current folder, and runs them under gdb. It writes scripts
named SEED_N.stp, each with the SEED_N.sh that runs its programs. PATTERN chooses among the
builds. `judge` wants each script's output in SEED_N.out. It fails if a value is wrong, or if fewer
than 95% of those that gdb reads rightly are read.
"""
import glob
import json
import os
import pickle
import re
import subprocess
import sys
from collections import Counter, defaultdict

import builds
from model import Program
from questions import places_of, probe_write

FUNCTIONS = {'quick': 7, 'all': 12}
BATCH = 9
ROLES = ('parameter', 'local', 'global', 'result')


def gdb_ask(name, source, places):
    crate = name + '::' if source.endswith('.rs') else ''
    where = {'entry': crate + '{0.function}', 'line': source + ':{0.line}', 'return': ''}
    with open(name + '.asked', 'w') as file:
        json.dump([{'where': where[place.kind].format(place),
                    'returns': place.kind == 'line' and not source.endswith('.go'),
                    'questions': [(crate * (q.role == 'global') + q.name, q.path,
                                   q.scalar.kind == 'real') for q in place.questions]}
                   for place in places], file)
    script = os.path.join(os.path.dirname(__file__), 'in_gdb.py')
    with open(name + '.log', 'w') as log:
        subprocess.run(['gdb', '-nx', '-batch', '-iex', 'set auto-load off',
                        '-iex', 'set debug-file-directory .', '-iex', 'set debuginfod enabled off',
                        '-x', script, name], stdout=log, stderr=log, check=True)
    with open(name + '.gdb') as file:
        return {int(number): answers for number, answers in json.load(file).items()}


def make(matrix, seed, pattern=''):
    chosen = [(index, build) for index, build in enumerate(getattr(builds, matrix.upper()))
              if re.search(pattern, build.command)]
    for first in range(0, len(chosen), BATCH):
        batch, programs = f'{seed}_{first // BATCH}', {}
        with open(batch + '.stp', 'w') as script, open(batch + '.sh', 'w') as job:
            for index, build in chosen[first:first + BATCH]:
                name = f'p{seed}_{index}'
                source = f'{name}.{build.language.suffix}'
                program = Program(build.language, f'{seed} {index}', FUNCTIONS[matrix])
                with open(source, 'w') as file:
                    file.write(build.language.write(program))
                subprocess.run(f'{build.command} -o {name} {source}', shell=True, check=True)
                places = places_of(program)
                programs[name] = build, places, gdb_ask(name, source, places)
                script.writelines(probe_write(name, source, *pair) for pair in enumerate(places))
                print(f'./{name}', file=job)
        with open(batch + '.planted', 'wb') as file:
            pickle.dump(programs, file)


def answers_read(path):
    """From (program, place, question) to the word of each hit."""
    answers = defaultdict(list)
    with open(path) as file:
        for name, number, first, *words in map(str.split, file):
            for index, word in enumerate(words, int(first)):
                answers[name, int(number), index].append(word)
    return answers


def program_judge(name, build, places, theirs, ours, counts):
    for number, place in enumerate(places):
        for index, question in enumerate(place.questions):
            got = [question.parse(word) for word in ours[name, number, index]]
            # An optimizer may start on a line before it has done with the one before.
            right = (question.value, question.earlier)[:1 + build.is_optimized()]
            is_right = got and all(value in right for value in got)
            gdb_has = number in theirs and theirs[number][index] in right
            # An optimizer may leave a line with no statement to probe.
            is_wrong = (any(value not in (None, *right) for value in got) or
                        (not got and place.kind != 'line'))
            for key in ((build.group, question.role), (build.group, ''), ('all', ''),
                        ('all', question.role)):
                counts[key].update(planted=1, read=bool(is_right), gdb=gdb_has,
                                   both=bool(is_right and gdb_has), wrong=is_wrong)
            if is_wrong or (gdb_has and not is_right):
                print(f'{"WRONG" if is_wrong else "missed"}: {name} '
                      f'({" ".join(build.command.split())}) {place.function} {place.kind} {question.target()}: '
                      f'{question.value}, got {got}')


def judge():
    counts = defaultdict(Counter)
    for path in sorted(glob.glob('*.planted')):
        ours = answers_read(path.replace('.planted', '.out'))
        with open(path, 'rb') as file:
            for name, program in pickle.load(file).items():
                program_judge(name, *program, ours, counts)
    print(f'{"":12}planted   read  wrong    gdb   both', *(f'{role:>10}' for role in ROLES))
    for group in sorted({group for group, _ in counts}, key=lambda group: (group == 'all', group)):
        shares = [counts[group, role] for role in ROLES]
        print(f'{group:12}' + ''.join(f'{counts[group, ""][column]:7}'
                                      for column in ('planted', 'read', 'wrong', 'gdb', 'both')),
              *(f'{s["both"] / s["gdb"]:10.1%}' if s['gdb'] else f'{"-":>10}' for s in shares))
    total = counts['all', '']
    # So that a gdb which reads nothing does not pass for agreement.
    return (total['wrong'] or total['both'] < 0.95 * total['gdb'] or
            total['gdb'] * 2 <= total['planted'])


if __name__ == '__main__':
    sys.exit(bool({'make': make, 'judge': judge}[sys.argv[1]](*sys.argv[2:])))
