"""Commands that an agent can type into, that leave its sandbox, or that are PowerShell."""

import pytest

from tests.guard.cases import GUARD, PLACE, holds
from unstuck.approve.guard import Guard
from unstuck.guard import Policy, Running


def lines(text):
    return [
        line.strip().replace("⏎", "\n")
        for row in text.strip().split("\n")
        for line in row.split("¦")
    ]


TAKE_COMMANDS = lines("""
    bash ¦ /bin/sh -i ¦ zsh -l ¦ bash --noprofile --norc ¦ bash -s x ¦ bash - ¦ bash /dev/stdin
    cd src && exec bash ¦ env A=1 bash ¦ timeout 60 bash ¦ bash -c bash ¦ npm test; sh ¦ . /dev/tty
    python3 ¦ python3.12 -q ¦ python -i app.py ¦ python - ¦ python -m pdb app.py ¦ python -m code
    .venv/bin/python -u ¦ uv run python ¦ python -c 'import code; code.interact()' ¦ ipython
    node ¦ node -i -e 1 ¦ node inspect a.js ¦ npx tsx ¦ deno repl ¦ irb ¦ php -a ¦ pwsh -NoLogo ¦ R
    sqlite3 shop.db ¦ psql -q shop ¦ mysql -u root shop ¦ redis-cli -n 2 ¦ mongosh ¦ gdb ./a.out
    python manage.py shell ¦ bin/rails c ¦ poetry shell ¦ ./dev shell ¦ pytest --pdb ¦ vim a.py
    ssh box ¦ ssh box bash ¦ docker exec -it db sh ¦ docker run -it ubuntu ¦ tmux
    script -q out.log ¦ sqlite3 -header -column shop.db ¦ sqlite3 -cmd .tables shop.db ¦ duckdb -csv
    mise exec -- bash ¦ adb shell ¦ unshare -r ¦ npx ¦ npm exec ¦ bundle console ¦ perl -d a.pl
    man git ¦ git add -i ¦ git add -p src ¦ git commit --patch ¦ git mergetool
    claude ¦ sbt ¦ mysql -ualice shop ¦ psql -hlocalhost shop ¦ ssh -oConnectTimeout=5 box
""")
TAKE_NONE = lines("""
    bash -c 'ls' ¦ bash -lc ls ¦ bash run.sh ¦ bash --version ¦ bash -n a.sh ¦ echo ls | bash
    python3 - <<E⏎print(1)⏎E ¦ python -V ¦ python app.py -i ¦ python -Wignore a.py
    python -m pytest
    python -m http.server ¦ node -v ¦ node --test ¦ node -e 1 ¦ bun test ¦ perl -pi -e s/a/b/ a.txt
    sqlite3 shop.db .tables ¦ psql shop -c 'select 1' ¦ psql < a.sql ¦ redis-cli ping
    R CMD check .
    which bash python3 ¦ command -v node ¦ npm test ¦ npm i shell ¦ git log | less ¦ mkdir shell
    python manage.py shell -c 1 ¦ ssh box uptime ¦ docker run --rm alpine ls -lt
    shop completion bash ¦ duckdb -csv -c 'select 1' ¦ adb shell ls ¦ npx tsc ¦ npx -v ¦ sbt test
    php --ini ¦ claude -p hello ¦ mise install ¦ mysql -ualice -Ne 'select 1'
    psql -tAc 'select 1' ¦ man git | head ¦ man -k socket ¦ git add -A ¦ git log -p
    git commit -m 'add -p'
""")
UNKNOWN_OUTSIDE = lines("""
    ./clean.sh ¦ bash clean.sh ¦ sh < clean.sh ¦ source env.sh ¦ scripts/tidy ¦ ./ls ¦ bin/cat a
    python3 tidy.py ¦ python -c 'print(1)' ¦ node a.js ¦ awk -f a.awk x ¦ shoptool sync ¦ bash
    npm test ¦ npm run build ¦ npm install ¦ pip install x ¦ npx tsc ¦ make ¦ pytest ¦ cargo build
    ls && ./a ¦ echo $(./a) ¦ env A=1 ./a ¦ bash -c 'ls; ./a' ¦ find . -exec ./a {} +
    ls | xargs ./a ¦ awk 'BEGIN { system("./a") }' ¦ split --filter=./a b ¦ curl -K conf
    git bisect run ./a ¦ git submodule foreach ./a
    git tidy ¦ git rebase -x ./a main ¦ PATH=.:$PATH ls ¦ export PATH=.; ls ¦ env PATH=. ls
""")
KNOWN_OUTSIDE = lines("""
    mkdir -p a && cp x a/ ¦ grep -n a b | sort | tee c ¦ sleep 5 && touch ok ¦ /bin/ls ¦ rm old.py
    git add -A && git commit -m 'run ./a' ¦ git -C sub push ¦ bash -lc 'echo a >> b'
    sed -i s/a/b/ c ¦ docker compose ps ¦ tar xzf a.tgz ¦ zip -r a.zip b
    curl -o a.json https://example.com ¦ gh pr view 3 ¦ npm ci --ignore-scripts ¦ node --version
    for n in 1 2; do echo $n; done ¦ f() { ls; }; f ¦ cat > a <<E⏎./x⏎E ¦ [ -d a ] || mkdir a
""")
POWERSHELL_HELD = lines("""
    Remove-Item -Recurse -Force precious ¦ ri precious ¦ del -Recurse precious ¦ rm -r precious
    Get-ChildItem | Remove-Item ¦ Set-Content ~/a b ¦ Get-Content .env ¦ type .env ¦ dir env:
    Write-Output (Remove-Item a) ¦ & ./a.ps1 ¦ rm a,../b ¦ git reset --hard
    Write-Output a > /etc/b
""")
POWERSHELL_PASSED = lines(
    "Get-ChildItem -Recurse | Select-Object -First 5 ¦ npm test 2>&1; git status"
)


@pytest.mark.parametrize(
    ("how", "held", "passed"),
    [
        (Running.TYPED_INTO, TAKE_COMMANDS, TAKE_NONE),
        (Running.UNSANDBOXED, UNKNOWN_OUTSIDE, KNOWN_OUTSIDE),
        (Running.IN_POWERSHELL, POWERSHELL_HELD, POWERSHELL_PASSED),
    ],
)
def test_verdicts(how, held, passed):
    assert [line for line in held if not holds(GUARD.check_command(line, how))] == []
    assert [line for line in passed if GUARD.check_command(line, how)] == []


def test_a_command_that_nobody_can_type_into_needs_no_such_care():
    assert [line for line in TAKE_COMMANDS if GUARD.check_command(line)] == []


def test_awk_is_judged_by_what_it_runs_however_that_is_spelt():
    assert "`src`" in GUARD.check_command("""awk 'BEGIN { system("/bin/rm -r src") }'""")


def test_a_known_danger_is_named_before_an_unknown_program():
    assert "`data`" in GUARD.check_command("./a; rm -r data", Running.UNSANDBOXED)


@pytest.mark.parametrize("how", list(Running))
def test_the_users_patterns_and_allowed_lines_excuse(how):
    guard = Guard(PLACE, Policy(allow=("irb",), allowed_commands=frozenset({"gdb $(a)"})))
    assert not guard.check_command("irb", how) and not guard.check_command("gdb $(a)", how)
    assert holds(guard.check_command("irb; gdb", how))


@pytest.mark.parametrize(
    ("last_row", "held"),
    [("notes/b.txt", False), ("done", False), ("./tidy.sh", True), ("python3 a.py", True)],
)
def test_a_row_after_a_wrap_is_a_program_only_if_it_looks_like_one(last_row, held):
    rows = ["echo some words here", last_row]
    assert holds(GUARD.check_rows(rows, 20, Running.UNSANDBOXED)) == held
    assert holds(GUARD.check_rows(["shoptool words there", last_row], 20, Running.UNSANDBOXED))
