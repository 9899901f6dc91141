"""Programs that pack and unpack files."""

from unstuck.guard.call import Call, Rule, is_flag
from unstuck.guard.shell.expansion import DOWNLOADED


def _tar(call: Call) -> None:
    if call.args and not is_flag(call.args[0]):
        call = call.with_words((call.words[0], "-" + call.args[0], *call.args[1:]))
    members = call.operands("-f --file -C --directory --exclude -T -X")
    inside = call.inside(*call.values("-C --directory"))
    if call.has("-x --extract --get"):
        _note_download(call)
        inside.writes("/" if call.has("-P --absolute-names") else ".")
        for archive in [] if call.has("-k --keep-old-files -O") else call.values("-f --file"):
            call.unpacks(archive, inside.cwd)
    elif not call.has("-t --list"):
        write = call.replaces if call.has("-c --create") else call.writes
        write(*(path for path in call.values("-f --file") if path != "-"))
        inside.reads_tree(*members)
    if call.has("--remove-files --recursive-unlink"):
        inside.deletes(*members or ["."], recursive=True)
    for script in call.values("--to-command --use-compress-program --checkpoint-action"):
        call.runs_script(script.removeprefix("exec="))


def _zip(call: Call) -> None:
    kept = call.args[: call.args.index("-x")] if "-x" in call.args else call.args
    archive, *members = [arg for arg in kept if not is_flag(arg)] or ["."]
    call.writes(archive)
    call.reads_tree(*members)
    if call.has("-m --move"):
        call.deletes(*members, recursive=True)


def _unzip(call: Call) -> None:
    if not call.has("-l -t -p -v -Z"):
        _note_download(call)
        call.makes(*call.values("-d") or ["."])
        for archive in call.operands("-d")[:1] if call.has("-o") else ():
            call.unpacks(archive, call.inside(*call.values("-d")).cwd)


def _cpio(call: Call) -> None:
    if call.has("-i -p --extract"):
        call.writes(*call.values("-D --directory") or ["."])


def _seven_zip(call: Call) -> None:
    call.writes(*call.values("-o"))
    if call.args[:1] in (("a",), ("u",), ("d",)):
        call.writes(*call.operands()[1:2])
    if "-sdel" in call.args:
        call.deletes(*call.operands()[2:], recursive=True)


def _compress(call: Call) -> None:
    _note_download(call)
    if not call.has("-c --stdout -l --list -t --test"):
        call.writes(*call.operands("-T -S"))
        if call.has("-f --force") and (call.has("-d --decompress") or "un" in call.program):
            call.replaces(*(path.rpartition(".")[0] for path in call.operands("-T -S")))


def _note_download(call: Call) -> None:
    contents = [call.content_of(path) or "" for path in (*call.operands(), "-")]
    call.shell.has_unpacked_download |= DOWNLOADED in "".join(contents)


RULES: dict[str, Rule] = {
    "tar gtar bsdtar": _tar,
    "cpio": _cpio,
    "zip": _zip,
    "unzip": _unzip,
    "7z 7za 7zz": _seven_zip,
    "gzip gunzip bzip2 bunzip2 xz unxz zstd unzstd pigz dos2unix unix2dos strip": _compress,
}
