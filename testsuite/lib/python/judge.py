"""usage: judge.py CLAIMS OUTPUT

Compares the stacks in a run of marks.stp with those that marks.py saw for itself.
"""
import collections
import re
import sys

LOOP = '_PyEval_EvalFrameDefault'


def read(path):
    with open(path, encoding='utf-8', errors='surrogateescape') as file:
        return file.read()


def python_frames(lines):
    return [line.removesuffix(' [python]') for line in lines if line.endswith(' [python]')]


def shape(lines):
    """P for a frame of Python's, L for its loop, C for the planted function, and a dot for others."""
    return ''.join('P' if line.endswith(' [python]') else 'L' if line.startswith(LOOP) else
                   'C' if line.startswith('planted_call') else '!' if line == '[truncated]' else '.'
                   for line in lines)


def judge(label, claimed, function, lines):
    got, outline = python_frames(lines), shape(lines)
    if function != claimed[0].split(' at ')[0]:
        return f'python_function() is {function}'
    if label == 'too-deep':
        if got != claimed[:len(got)] or len(got) < 50 or not outline.endswith('!'):
            return 'it is not cut short'
    elif got != claimed or '!' in outline:
        return 'Python saw:\n' + '\n'.join(claimed)
    if label not in ('too-deep', 'inner') and not re.fullmatch(r'(\.*C?\.+LP+)+\.*C?\.+', outline):
        return f'its frames are out of place: {outline}'
    if label == 'through-c':
        runs = [len(python_frames(lines[:i])) for i, kind in enumerate(outline) if kind == 'C']
        return None if runs == [3, 5] else f'the native calls come after {runs} frames'
    return None


def main():
    events, labels = collections.defaultdict(list), collections.Counter()
    for text in read(sys.argv[2]).split('== ')[1:]:
        head, *lines = text.strip('\n').split('\n')
        number, _, function = head.partition(' ')
        events[number].append((function, lines))
    for line in read(sys.argv[1]).split('\n')[:-1]:
        number, label, *claimed = line.split('\t')
        labels[label] += 1
        if len(events[number]) != 2:
            sys.exit(f'{label}: event {number} came {len(events[number])} times')
        for function, lines in events[number]:
            if fault := judge(label, claimed, function, lines):
                sys.exit(f'{label}: {fault[:1000]}\nThe stack is:\n' + '\n'.join(lines)[:3000])
    for function, lines in events['0']:
        if function or python_frames(lines):
            sys.exit('a native thread has frames:\n' + '\n'.join(lines))
    print(len(labels), 'kinds,', len(events['0']), 'native')


main()
