"""What tests ask about the processes that they have started."""

import sys

import psutil


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def python(source):
    return (sys.executable, "-c", source)


def shell(script):
    return ("bash", "--norc", "-c", script)
