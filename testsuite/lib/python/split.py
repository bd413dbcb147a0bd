"""Spends three parts in `most` and one in `least`, on the CPU and then off it, for argv[1] turns."""
import sys
import time


def spin(turns):
    while turns:
        turns -= 1


def most():
    spin(30000)
    time.sleep(0.06)


def least():
    spin(10000)
    time.sleep(0.02)


for _ in range(int(sys.argv[1])):
    most()
    least()
