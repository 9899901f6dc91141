"""Rules that apply to every program, including unknown ones."""

import posixpath
import re
from itertools import takewhile

from unstuck.guard.call import Call, is_flag
from unstuck.guard.rules import databases, everyday, forcing, text
from unstuck.guard.shell.expansion import DOWNLOADED
from unstuck.guard.tables import names

OUTPUT_FLAGS = """--output --out --outfile --out-file --output-file --out-dir --outDir --outdir
    --output-dir --output-path --dest --destination --target-dir --install-dir --log-file"""
NAMES_A_FILE_TO_LOAD = re.compile(
    r"--?(?:env-?file|env_file|dotenv|exclude.*|ignore.*|kubeconfig|key|keyout|tls-key|ssl-key.*)"
)
JUDGE_THEIR_OWN_READS = names(
    """git cp find fd source . chmod dotenv env-cmd docker podman touch sed awk gawk mawk jq yq tar
    zip rsync xargs env timeout time npx uv poetry pnpm yarn bunx tr rm unlink"""
)
UNMISTAKABLE = names(
    "rm sudo git docker kubectl terraform aws psql sh bash find curl pkill npm unstuck dd chmod"
)
RUN_BY_WRAPPERS = names(
    """artisan console php composer rails rake bundle python python3 manage.py django-admin flask
    alembic npx yarn pnpm prisma mix drush wp mysql mariadb mongosh redis-cli dropdb"""
)
"""What `sail`, `ddev`, `lando` or a project's own script runs in its development environment."""
PROSE_FLAGS = names("-m --message --title --body --description -p --prompt -k --grep")
TASK_RUNNERS = names(
    """make gmake just task rake mix npm pnpm yarn bun composer invoke inv gradle gradlew mvn mvnw
    sbt lein nx turbo lerna mage rails artisan console manage.py django-admin flask poe"""
)
DESTRUCTIVE_TASK = re.compile(
    r"""(?ix) (?:[\w-]*[:._-])?
    (?: destroy | nuke | wipe | obliterate | teardown | deploy | undeploy | publish | unpublish )
    (?:signed|all|prod)? (?:[:._-](?!check|test|lint|dry|local|plan|preview)[\w:.-]*)?
    | (?:[\w-]*[:._-])? (?:db|database|schema|data|ecto|prod|migrate)[:._-]
      (?:drop|reset|purge|truncate|flush|fresh|refresh|rollback|clear|down|delete) [\w:.-]*
    | (?:drop|reset|purge|truncate|flush|delete)[:._-]?(?:db|database|schema|data|prod|all)[\w:.-]*
    """
)
DESTRUCTIVE_SUBCOMMAND = re.compile(
    r"(?:delete|destroy|purge|wipe|erase|drop|nuke|terminate|teardown|publish|unpublish|deploy)"
    r"(?:-[a-z-]+)?|[a-z:-]+:(?:delete|destroy|drop|purge|wipe|reset)"
)
WAIVES_SAFETY = re.compile(
    r"--(?:dangerously-.*|no-preserve-root|yolo|accept-data-loss|force-reset|auto-approve"
    r"|delete-all|yes-i-really-mean-it|i-know-what-i-am-doing)"
)

_INSTALLS = {"install", "i", "add", "view", "info", "test", "require"}


def only_shows(call: Call) -> bool:
    """Help, a version or a dry run."""
    if call.program in ("sudo", "doas", "su", "ssh"):
        return False
    own = list(_own(call).args)
    if own in (["--version"], ["version"], ["help"]) or own[-1:] == ["--help"]:
        return True
    return any(re.fullmatch(r"--dry-?run(?:=(?:client|server|true))?", arg) for arg in own)


def judge_subcommands(call: Call, *, is_known_program: bool) -> None:
    """Judge a project's own tasks and unknown programs by their subcommands' names."""
    if "/init.d/" in call.words[0] and call.args != ("status",):
        call.hold("starts or stops a service")
    if call.program in everyday.PROGRAMS or call.program in text.SEARCHERS:
        return
    if not is_known_program or call.program in (*TASK_RUNNERS, "dotnet", "deno", "flutter", "dart"):
        forcing.judge_scaffolding(call)
    if _runs_own_tasks(call, is_known_program=is_known_program):
        forcing.judge_database_task(call)
    if call.program in TASK_RUNNERS:
        installs = _INSTALLS & set(call.args[:1])
        tasks = (
            [] if installs or call.has("-n") else _own(call).operands("-C -f --filter --prefix")[:3]
        )
        if any(map(DESTRUCTIVE_TASK.fullmatch, tasks)):
            call.hold("runs a task whose name says that it destroys or publishes")
    elif not is_known_program:
        _judge_unknown(call)
    if call.program != "git" and any(map(WAIVES_SAFETY.fullmatch, call.args)):
        call.hold("switches a safety check off")


def judge_commands_within(call: Call) -> None:
    """Judges arguments that may be run, as in `retry 3 git push` or `x -c "rm a"`."""
    if call.program in everyday.PROGRAMS:
        return
    call = call.elsewhere()
    for index, arg in enumerate(call.args[:-1]):
        if posixpath.basename(arg) in RUN_BY_WRAPPERS:
            call.runs(call.args[index:])
            break
    for index, arg in enumerate(call.args):
        if arg in UNMISTAKABLE and call.args[index + 1 :]:
            call.runs(call.args[index:])
            return
        script = re.sub(r"^(?:[\w.-]+=|shell |!)", "", arg)
        is_prose = call.words[index] in PROSE_FLAGS
        first = script.partition(" ")[0]
        if " " in script and first in UNMISTAKABLE + RUN_BY_WRAPPERS and not is_prose:
            call.runs_script(script)


def judge_arguments(call: Call) -> None:
    if call.program in everyday.ONLY_NAME_FILES or call.program in text.SEARCHERS:
        return
    call.replaces(*(path for path in call.values(OUTPUT_FLAGS) if "://" not in path))
    if call.program in JUDGE_THEIR_OWN_READS:
        return
    for previous, arg in zip(call.words, call.args, strict=False):
        flag = arg.partition("=")[0] if is_flag(arg) else previous
        is_prose = " " in arg and not arg.startswith("/")
        if not (is_prose or "://" in arg or NAMES_A_FILE_TO_LOAD.fullmatch(flag)):
            call.reads(re.split(r"[=@<]", arg)[-1])


def _runs_own_tasks(call: Call, *, is_known_program: bool) -> bool:
    if call.program in TASK_RUNNERS:
        return not _INSTALLS & set(call.args[:1]) and not call.has("-n")
    if call.program == "python":
        return call.args[:1] == ("-m",) and "." in "".join(call.args[1:2])
    is_built_here = call.program in ("go", "cargo", "dotnet") and call.args[:1] == ("run",)
    return is_built_here or not is_known_program


def _judge_unknown(call: Call) -> None:
    leading = list(takewhile(lambda arg: not is_flag(arg), call.after_options()))[:3]
    if leading[:1] in (["generate"], ["g"], ["new"], ["add"]):
        leading = []
    is_named_so = DESTRUCTIVE_TASK.fullmatch(re.sub(r"\.\w+$", "", call.program))
    ends_a_test = re.search(r"(?:^|/)tests?/teardown", call.words[0])
    if (is_named_so and not ends_a_test) or any(map(DESTRUCTIVE_SUBCOMMAND.fullmatch, leading)):
        call.hold("says by its name that it destroys or publishes")
    if leading[:1] == ["down"] and call.has("-v --volumes"):
        call.hold("deletes containers and their volumes")
    if call.program in ("ddev", "lando") and {"import-db", "db-import"} & set(leading):
        call.hold("replaces a database")
    databases.judge_bare_statements(call)
    if re.search(r"sh$|python|script", call.program) and DOWNLOADED in (call.stdin or ""):
        call.hold("may run downloaded code")
    for arg in call.args:
        if why := call.shell.paths.against_handing_over(arg.rpartition("=")[2], call.cwd):
            call.hold(f"is given {why}", call.words[0])


def _own(call: Call) -> Call:
    return call.with_words(takewhile(lambda word: word != "--", call.words))
