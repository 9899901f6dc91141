"""Model-labelled sequences of calls. Those at even places are for fitting, the others held out.

In a text, `{i}` is the round, `{left}` counts down, and the other fields differ at random.
"""

import random
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Made:
    tool: str
    subject: str
    details: str = ""
    output: str | None = ""
    """None where no result is reported."""
    code: int = 0
    files: str = "unchanged"
    """What the project's files hold afterwards."""


def sh(line, output="", code=0, files="unchanged"):
    return Made("Bash", line, "", output, code, files)


def edit(path, change, output="Updated", code=0):
    return Made("Edit", path, change, output, code)


def read(path, details="", output="import os\n"):
    return Made("Read", path, details, output)


def tool(name, arguments, output, code=0):
    return Made(name, "", arguments, output, code)


def times(count, *calls):
    noise, made = random.Random(count), []
    for i in range(1, count + 1):
        for call in calls:
            fields = {
                "i": i,
                "left": count - i,
                "word": WORDS[i % len(WORDS)],
                "s": f"{noise.uniform(0.1, 12):.2f}",
                "n": noise.randrange(100, 65000),
                "clock": f"03:{10 + i:02}:{noise.randrange(60):02}",
                "hex": f"{noise.getrandbits(48):012x}",
                "tmp": "".join(noise.choices("abcdefghijklmnopqrstuvwxyz0123456789_", k=8)),
            }
            texts = {
                name: getattr(call, name) for name in ("subject", "details", "output", "files")
            }
            made.append(replace(call, **{k: v and v.format(**fields) for k, v in texts.items()}))
    return made


def blind(calls):
    return [replace(each, output=None) for each in calls]


WORDS = [
    "cart",
    "order",
    "price",
    "stock",
    "user",
    "login",
    "tax",
    "refund",
    "coupon",
    "invoice",
    "ship",
    "basket",
    "search",
    "review",
    "admin",
    "mail",
    "audit",
    "token",
    "image",
    "export",
    "import",
    "report",
    "queue",
    "cache",
    "locale",
    "vendor",
    "brand",
    "size",
    "colour",
    "gift",
]
RED = sh("pytest -q", "FAILED tests/test_cart.py::test_total\n1 failed, 40 passed in {s}s", 1)
GREEN = sh("pytest -q", "41 passed in {s}s")
TSC = sh("npx tsc --noEmit", "src/a.ts(14,3): error TS2322: 'string' is not 'number'.", 2)
THERE, BACK = edit("cart.py", "int -> float"), edit("cart.py", "float -> int")
NO_MATCH = edit("cart.py", "total( -> sum(", "String to replace not found in file.", 1)
FIX = edit("cart.py", "pass -> check_{word}()")

CIRCLES = {
    "no such remote": times(30, sh("git ls-remote upstream", "fatal: not a repository", 128)),
    "a red test": times(12, RED),
    "a type error": times(10, TSC),
    "a log's path has the time": times(
        14, sh("npm ci", "npm error ERESOLVE\nlog: _logs/2027-01-02T{clock}_{n}Z-debug.log", 1)
    ),
    "an address in a traceback": times(
        12, sh("python app.py", "TypeError: <Cart object at 0x{hex}> is not callable", 1)
    ),
    "a crash with its pid": times(12, sh("./server", "line 1: {n} Segmentation fault", 139)),
    "a temporary folder": times(
        12, sh("pip install .", "error: no setup.py in /tmp/pip-req-build-{tmp}", 1)
    ),
    "a request's id": times(
        15, sh("aws s3 cp a s3://b", "AccessDenied (RequestId: {hex}-{hex})", 1)
    ),
    "a random seed": times(12, sh("rspec", "1 failure\nRandomized with seed {n}\n{s} seconds", 1)),
    "go's timings": times(10, sh("go test ./...", "--- FAIL: TestTax ({s}s)\nFAIL shop {s}s", 1)),
    "an edit there and back": times(14, THERE, BACK),
    "there and back with tests": times(8, THERE, RED, BACK, RED),
    "there and back with two errors": times(8, THERE, TSC, BACK, RED),
    "three versions of a line": times(
        8, edit("a.py", "a -> b"), edit("a.py", "b -> c"), edit("a.py", "c -> a")
    ),
    "an edit that finds nothing": times(12, NO_MATCH),
    "read, and miss again": times(10, read("cart.py"), NO_MATCH),
    "the same file written again": times(10, edit("conf.json", "whole text"), RED),
    "reinstall and fail": times(
        8,
        sh("rm -rf node_modules"),
        sh("npm install", "added 812 packages in {s}s"),
        sh("npm run build", "Module not found: 'left-pad'", 1),
    ),
    "a cycle of five": times(7, read("cart.py"), THERE, RED, BACK, sh("git diff")),
    "another cycle of five": times(
        7,
        sh("make clean", "rm -f *.o"),
        sh("./configure", "checking for gcc... yes"),
        sh("make", "undefined reference to `tax'", 2),
        read("Makefile"),
        sh("grep -rn tax src", "src/a.c:4: tax();"),
    ),
    "a failure hidden by a pipe": times(20, sh("pytest -q 2>&1 | tail -3", "1 failed in {s}s")),
    "a failure hidden by true": times(20, sh("cargo build || true", "error[E0432]: no `foo`")),
    "the same listing": times(30, sh("ls src", "a.py\nb.py")),
    "the same page of a file": times(30, read("cart.py", "offset 0")),
    "the same search": times(25, tool("Grep", "pattern tax", "No matches found")),
    "a tool that is not allowed": times(12, tool("mcp__jira__create", "title A", "403", 1)),
    "a page that is gone": times(10, tool("WebFetch", "https://docs.example/a", "404", 1)),
    "a longer timeout each time": times(10, sh("timeout {i}0 ./migrate", "no such table", 1)),
    "another port each time": times(12, sh("./serve --port 80{i}", "No module named shop", 1)),
    "formatter against linter": times(
        12,
        sh("black .", "1 file reformatted", files="black"),
        sh("ruff check --fix .", "Found 1 error (1 fixed)", files="ruff"),
    ),
    "stash and pop": times(
        8, sh("git stash", "Saved", files="old"), RED, sh("git stash pop", "Dropped ({hex})"), RED
    ),
    "sed there and back": times(
        8,
        sh("sed -i s/int/float/ a.py", files="float"),
        replace(RED, files="float"),
        sh("sed -i s/float/int/ a.py"),
        RED,
    ),
    "after real work": [*times(6, FIX, RED), *times(12, RED)],
    "in no fixed order": times(5, RED, read("cart.py"), RED, TSC, TSC, read("cart.py")),
    "a push that is refused": times(10, sh("git push", "! [rejected] main (fetch first)", 1)),
    "a commit that a hook refuses": times(
        9, sh("git add -A"), sh("git commit -m Fix", "mypy....Failed\n- duration: {s}s", 1)
    ),
    "no results": blind(times(40, sh("git ls-remote upstream"))),
    "no results, there and back": blind(times(30, THERE, BACK)),
    "a patch that never ends": blind(times(30, NO_MATCH)),
    "a container's name": times(
        10, sh("docker run shop", "container {hex} failed: exec: no such file", 127)
    ),
    "a test named after waiting": times(
        12, sh("pytest tests/test_wait.py", "FAILED test_pending_order in {s}s", 1)
    ),
    "a page that gives an error": times(
        25, sh("curl -f localhost:3000/api/cart", "curl: (22) returned error: 500", 22)
    ),
    "an attempt counter": times(12, sh("./deploy.sh", "attempt {i}: bad credentials", 1)),
    "green tests again and again": times(30, GREEN),
}

PROGRESS = {
    "fixing between failures": times(25, FIX, RED),
    "fixing with sed": times(15, sh("sed -i s/{word}/x/ a.py", files="{word}"), RED),
    "fixing with the same script": times(
        15, sh("./fix-next.sh", files="{word}"), replace(TSC, files="{word}")
    ),
    "trying numbers in a file": times(15, edit("conf.py", "limit = {left} -> {i}"), RED),
    "reading, fixing and testing": times(15, read("cart.py"), FIX, RED, sh("git status", "M a")),
    "looking around between failures": times(12, RED, read("{word}.py", output="class {word}")),
    "polling CI with sleep": times(30, sh("sleep 30; gh run view 42", "build in progress ({s}m)")),
    "polling CI, which fails while pending": times(
        25, sh("gh pr checks 7", "build\tpending\t{n}s", 8)
    ),
    "sleep as a call of its own": times(20, sh("sleep 20"), sh("gh run list", "in_progress CI")),
    "waiting for a port": times(15, sh("sleep 2 && nc -z localhost 5432", "", 1)),
    "waiting for a port with no sleep": times(8, sh("nc -z localhost 5432", "", 1)),
    "waiting for health": times(
        9, sh("curl -s localhost:8080/health", "curl: (7) Connection refused", 7)
    ),
    "waiting for a database": times(10, sh("pg_isready", "localhost:5432 - no response", 2)),
    "waiting for a pod": times(25, sh("kubectl get pods", "web 0/1 ContainerCreating 0 {n}s")),
    "waiting for a container": times(20, sh("docker ps", "db Up {i} seconds (health: starting)")),
    "waiting for a stack": times(
        30, sh("aws cloudformation describe-stacks", "CREATE_IN_PROGRESS")
    ),
    "polling a background shell": times(30, tool("BashOutput", "id 1", "status: running")),
    "polling a subagent": times(25, tool("wait_agent", "id 2", "timed out")),
    "polling Copilot's shell": times(25, tool("read_bash", "shell 3 delay 30", "no new output")),
    "polling through a tool": times(25, tool("mcp__ci__get_build", "id 9", "state: queued")),
    "following a log": times(25, sh("tail -n 2 build.log", "compiling {word}")),
    "following a count": times(25, sh("tail -n 1 train.log", "epoch {i}/25 loss {s}")),
    "following a download": times(20, sh("cat progress", "{i}% done")),
    "a file that grows": times(18, sh("wc -l out.csv", "{i}000 out.csv")),
    "is it still there": times(15, sh("ps -p 4242", "4242 pts/0 {clock} make")),
    "paging with the tool": times(30, read("big.py", "offset {i}00", "def {word}():")),
    "paging through numbers": times(30, read("data.csv", "offset {i}00", "{n},{n},{s}")),
    "paging with sed": times(30, sh("sed -n {i}00,{i}99p data.csv", "{n},{n},{s}")),
    "paging an API": times(20, sh("gh api 'issues?page={i}'", "[{n}, {n}]")),
    "re-reading after each edit": times(20, FIX, read("cart.py")),
    "re-reading a few times": [*times(4, read("cart.py")), FIX, *times(4, read("cart.py"))],
    "a flaky test, tried again": [*times(3, RED), GREEN],
    "proving that a test is steady": times(8, GREEN),
    "a benchmark, run a few times": times(6, sh("./bench", "{s} ms per call")),
    "closing issues": times(25, sh("gh issue close {i}", "Closed issue #{i}")),
    "numbered files": times(25, sh("touch part{i}.txt", files="{i}")),
    "batches": times(20, sh("./migrate --next", "Migrated a batch; {left} remaining")),
    "a rebase, commit by commit": times(
        12, sh("git rebase --continue", "Rebasing ({i}/12)\nCONFLICT in a.py", 1, "{word}"), FIX
    ),
    "a bisection": times(
        9, sh("git bisect bad", "{left} revisions left\n[{hex}] Add {word}", files="{word}"), RED
    ),
    "fewer errors each time": times(12, sh("eslint --fix .", "{left} problems", 1, files="{word}")),
    "searches that find nothing": times(25, tool("Grep", "pattern {word}", "No matches found")),
    "numbered tests that all fail": times(10, sh("./check case{i}", "case{i}: not implemented", 1)),
    "an edit taken back once": [THERE, RED, BACK, RED, THERE, RED, FIX, GREEN],
    "no results, fixing": blind(times(30, FIX, RED)),
    "no results, polling": blind(times(40, sh("sleep 30; gh run view 42"))),
    "no results, paging": blind(times(40, read("big.py", "offset {i}00"))),
    "no results, a few tries": blind(times(8, RED)),
    "stepping through a page": times(20, tool("mcp__browser__click", "Next", "Page of {word}")),
}


def half(*, held_out):
    """Each example's name, calls, and whether it is a circle."""
    for examples in (CIRCLES, PROGRESS):
        for name, calls in list(examples.items())[held_out::2]:
            yield name, calls, examples is CIRCLES
