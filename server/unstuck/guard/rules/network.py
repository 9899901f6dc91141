"""Programs that talk to other machines."""

import posixpath
import re

from unstuck.guard.call import Call, Rule
from unstuck.guard.path_names import CREDENTIAL_SERVICE
from unstuck.guard.shell.expansion import DOWNLOADED, ENVIRONMENT, SECRET, UNKNOWN, is_known

HELD = {
    "opens this machine to others": """
        ngrok|localtunnel|lt|bore|sshd|telnetd|ttyd|gotty|tmate|chisel|frpc
        cloudflared tunnel
        tailscale funnel|serve|up|down|logout
        nc|ncat|netcat -e|-c|--exec|--sh-exec
        ssh -R
    """,
    "sends files to another machine": """
        sftp|ftp|lftp|tftp|ssh-copy-id|sendmail|mail|mailx|mutt|wormhole|croc
    """,
}

_LOCAL = re.compile(
    r"(?:\w+://)?(?:[^/@]*@)?(?:(?:[\w.-]+\.)?localhost|127\.[\d.]+|0\.0\.0\.0|\[::1\]|(?=:\d))"
    r"(?:[:/?]|$)"
)
_CURL_SENDS = "-d --data --data-binary --data-raw --data-urlencode --json -F --form"
_CURL_VALUED = f"""{_CURL_SENDS} -H --header -X --request -o --output -u --user -w --write-out -A -b
    -c -D -e -m --max-time --connect-timeout --retry --retry-delay -T --upload-file --cacert"""
_DESTRUCTIVE_PATH = re.compile(
    r"(?i)[/_](?:delete|destroy|purge|drop|wipe|truncate|shutdown|flush)(?:_by_query|[-_]?all)?\b"
)
_SSH_VALUED = "-p -i -l -o -F -J -L -R -D -b -c -E -S -W"


def _curl(call: Call) -> str:
    addresses = call.operands(_CURL_VALUED)
    uploads = call.values("-T --upload-file")
    uploads += [
        found[1]
        for data in call.values(_CURL_SENDS)
        if (found := re.match(r"(?:\w*=?)@(.+)", data))
    ]
    method = next(iter(call.values("-X --request")), "POST" if call.has(_CURL_SENDS) else "GET")
    computed = [data for data in call.values(_CURL_SENDS) if not is_known(data)]
    _judge_request(call, addresses, method, uploads + computed)
    saved = call.values("-o --output")
    if call.has("-O --remote-name --remote-name-all"):
        saved += map(_file_name, addresses)
    _save(call.inside(*call.values("--output-dir")), saved)
    call.writes(*call.values("-c --cookie-jar -D --dump-header"))
    return DOWNLOADED


def _wget(call: Call) -> str:
    addresses = call.operands("-O -P -o -T -t --header --method --post-file --post-data")
    method = next(iter(call.values("--method")), "GET")
    _judge_request(call, addresses, method, call.values("--post-file --body-file"))
    saved = call.values("-O --output-document") or list(map(_file_name, addresses))
    if not call.has("--spider") and not any(re.fullmatch(r"-\w*O-", arg) for arg in call.args):
        _save(call.inside(*call.values("-P --directory-prefix")), saved)
    return DOWNLOADED


def _httpie(call: Call) -> str:
    operands = call.operands("-a --auth -o --output")
    method = operands.pop(0) if operands and operands[0].isalpha() and operands[1:] else "GET"
    uploads = [item.partition("@")[2] for item in operands[1:] if re.match(r"\w*:?=?@", item)]
    _judge_request(call, operands[:1], method, uploads + ["-"] * (call.stdin is not None))
    _save(call, call.values("-o --output"))
    return DOWNLOADED


def _judge_request(call: Call, addresses: list[str], method: str, uploads: list[str]) -> None:
    call.reads(*uploads, *(each[7:] for each in addresses if each.startswith("file://")))
    is_changing = method.upper() not in ("GET", "HEAD", "OPTIONS")
    if method.upper() == "DELETE" or (
        is_changing and any(map(_DESTRUCTIVE_PATH.search, addresses))
    ):
        call.hold("asks a server to delete something")
    if any(map(CREDENTIAL_SERVICE.search, addresses)):
        call.hold("reads this machine's cloud credentials")
    if all(map(_LOCAL.match, addresses)):
        return
    if _carries_secret(call) or call.has("-u --user --netrc --password"):
        call.hold("sends credentials to another machine")
    if uploads:
        call.hold("sends a file or computed data to another machine")


def _carries_secret(call: Call) -> bool:
    sent = " ".join((*call.args, call.stdin or ""))
    return SECRET in sent or ENVIRONMENT in sent


def _save(call: Call, paths: list[str]) -> None:
    call.replaces(*(path for path in paths if path != "-"), content=DOWNLOADED)


def _file_name(address: str) -> str:
    return posixpath.basename(address.partition("?")[0]) or "index.html"


def _socket(call: Call) -> str:
    if any(re.match(r"(?i)exec:|system:", arg) for arg in call.args):
        call.hold("opens this machine to others")
    if call.stdin is not None and not any(map(_LOCAL.match, call.args)):
        call.hold("sends data to another machine")
    return DOWNLOADED


def _lookup(call: Call) -> None:
    if _carries_secret(call):
        call.hold("sends credentials to another machine")


def remote_command(ssh: Call) -> tuple[str, ...]:
    return ssh.with_words(ssh.after_options(_SSH_VALUED) or ("ssh",)).after_options(_SSH_VALUED)


def _ssh(call: Call) -> str:
    """Nothing on the other machine is the project, so every write there is held."""
    _lookup(call)
    if command := remote_command(call):
        call.inside(UNKNOWN).runs_script(" ".join(command))
    elif call.stdin is not None:
        call.inside(UNKNOWN).runs_script(call.stdin)
    return DOWNLOADED


def _serve(call: Call) -> None:
    call.reads_tree(*call.values("-d --directory"), *call.operands("-d --directory") or ["."])


RULES: dict[str, Rule] = {
    "curl": _curl,
    "wget wget2 aria2c fetch": _wget,
    "http https xh": _httpie,
    "nc ncat netcat socat telnet": _socket,
    "dig nslookup host ping": _lookup,
    "ssh": _ssh,
    "http.server http-server serve": _serve,
}
