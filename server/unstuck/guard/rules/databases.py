"""Database clients, their query languages, and migration tools."""

import re

from unstuck.guard.call import Call, Rule
from unstuck.guard.policy import Cover
from unstuck.guard.scripts import ProjectFile
from unstuck.guard.shell.expansion import DOWNLOADED, DUMP, UNKNOWN, is_known, shown
from unstuck.guard.touches import Named, Verb

HELD = {
    "destroys data in a database": """
        dropdb|dropuser|pg_dropcluster|pg_resetwal|pg_resetxlog|mysql_secure_installation
        pg_restore -c|--clean
        pg_ctl|pg_ctlcluster ... stop|kill|restart|promote
        mysqladmin|mariadb-admin ... drop|shutdown|kill|password|flush-*
        mongorestore|mongoimport --drop
        redis-cli|valkey-cli|keydb-cli ... flushall|flushdb|shutdown|del|unlink|swapdb|replicaof
            |slaveof|debug|migrate|eval|xtrim|ltrim
        redis-cli|valkey-cli|keydb-cli ... config|acl|cluster|script set*|del*|reset|flush|rewrite
        etcdctl del|compact*|defrag
        etcdctl ... remove|delete|restore
        nodetool decommission|drain|removenode|assassinate|clearsnapshot|truncate*
        influx|consul|nats|pulsar-admin|rpk|neo4j-admin|turso|pscale|neonctl ... delete*|rm|purge
            |destroy
        rabbitmqctl|rabbitmqadmin reset|force_reset|delete*|purge*|stop*
        kafka-topics|kafka-topics.sh|kafka-consumer-groups|kafka-consumer-groups.sh --delete
            |--execute
        kafka-delete-records|kafka-delete-records.sh
        celery ... purge
    """,
    "resets or rolls back a database": """
        prisma migrate reset|deploy
        drizzle-kit drop
        drizzle-kit push --force
        manage.py|django-admin|django flush|reset_db|reset_schema
        manage.py|django-admin|django migrate ... zero
        rails|rake ... db:schema:load|db:structure:load|db:setup|db:seed:replant|db:migrate:redo
        rails destroy|d
        alembic downgrade
        flask db downgrade
        knex migrate:rollback|migrate:down
        sequelize|sequelize-cli db:drop|db:migrate:undo*|db:seed:undo*
        typeorm ... schema:drop|migration:revert
        flyway ... clean|undo
        liquibase ... dropall|drop-all|rollback*
        diesel|sqlx database|db reset|drop
        diesel|sqlx migration|migrate revert|redo
        goose|dbmate|migrate|sql-migrate ... down|down-to|drop|reset|rollback
        atlas schema clean|apply
        dotnet ef database drop
        dotnet ef database update 0
        supabase db reset|push
        supabase stop --no-backup
        wp db reset|drop|clean
        wp site empty
        console doctrine:fixtures:load
        dbt --full-refresh
        drush sql-drop|sql:drop|site:install
    """,
}

CLIENTS = """psql pgcli mysql mariadb mycli sqlite sqlite3 litecli duckdb sqlcmd sqlplus isql usql
    cqlsh mongo mongosh redis-cli valkey-cli clickhouse clickhouse-client cockroach cypher-shell
    snowsql trino presto beeline hive spark-sql"""

SQL = re.compile(
    r"""(?ix) \b(?:
      drop\s+(?:table|database|schema|index|view|materialized|user|role|column|constraint|owned
        |type|keyspace|function|procedure|trigger|sequence|extension|measurement|series|partition)\b
    | truncate\s+[\w"`\[] | delete\s+(?:\w+\s+)?from\b | detach\s+delete\b
    | update\s+\S+\s+(?:\w+\s+){0,2}set\b | alter\s+table\s+\S+\s+(?:drop|delete)\b
    | alter\s+(?:user|role|system|database)\b
    | (?:grant|revoke)\s+\w+[\w\s,]{0,80}\s(?:on|to|from)\b
    | create\s+(?:user|role)\b | pg_terminate_backend | (?:to|from)\s+program\b
    | insert\s+overwrite\b | create\s+or\s+replace\s+table\b | reset\s+master\b | purge\s+binary\b
    )"""
)
DOCUMENT_STORE = re.compile(
    r"""(?ix) \.(?:drop(?:_?(?:database|all\w*|collection|user|indexe?s?|table|db))?
    | delete_?many | update_?many | flush(?:all|db) | shutdown_?server)\s*\(
    | \b(?:dropDatabase|flushall|flushdb|flush_all)\b"""
)
_EMBEDDED = ("sqlite", "sqlite3", "duckdb")
_RUNS_A_FILE = "runs a file of statements that may overwrite the database"
_CHANGES = re.compile(r"(?im)\b(?:create|drop|alter|insert|replace|update|delete)\b|^\.(?:re|imp)")
_OPENS_ANOTHER = re.compile(r"(?i)\battach\b|\.(?:open|read)\b|-init\b")
_SHELL_ESCAPE = re.compile(r"^[ \t]*(?:\\!|\.shell\b|\.system\b)(.+)", re.MULTILINE)
_FILE_OF_LOSS = re.compile(
    r"(?i)(?:drop|truncate|wipe|purge|reset|destroy|delete|dump|backup)[^/\s]*\.sql(?:\.\w+)?$"
)


def judge_statements(call: Call, text: str, database: str | None = None) -> None:
    """`database` is the file that they change, which may be the agent's own."""
    if found := SQL.search(re.sub(r"/\*.{0,200}?\*/", " ", text)) or DOCUMENT_STORE.search(text):
        _hold_unless_own(call, f"destroys or overwrites data (`{shown(found[0])}`)", database)


def _hold_unless_own(call: Call, does: str, database: str | None) -> None:
    if database and call.cover is Cover.NONE:
        call.touches(Verb.REPLACES, Named(database), f"`{shown(call.words[0])}` {does}.")
    else:
        call.hold(does, call.words[0])


def judge_bare_statements(call: Call) -> None:
    """Judges SQL that is given to an unknown program, which may be a database client."""
    for text in (*call.args, call.stdin or ""):
        if (found := SQL.match(text.strip())) and (found[0].isupper() or ";" in text):
            judge_statements(call, text)


def is_dump(path: str) -> bool:
    """We can't read a file, but its name may say that it drops or overwrites data."""
    return _FILE_OF_LOSS.search(path[-200:]) is not None


def input_from(call: Call, path: str) -> str:
    """What `< path` gives a program."""
    if is_dump(path):
        return DUMP
    if call.program in _EMBEDDED and _kept_database(call):
        if not (file := ProjectFile(call, path)).exists:
            call.cannot_tell(_RUNS_A_FILE)
        elif file.text and not _CHANGES.search(file.text):
            return file.text
    return UNKNOWN


def _kept_database(call: Call) -> str | None:
    """The real path of the file that an embedded database's client may change."""
    paths = call.shell.paths
    for path in call.operands("-cmd -init -separator -nullvalue")[:1]:
        is_opened_to_write = path != ":memory:" and "-readonly" not in call.args
        if is_opened_to_write and paths.is_kept_database(path, by_content=True):
            return None if paths.is_temporary(real := paths.real(path, call.cwd)) else real
    return None


def _only_file(call: Call, text: str) -> str | None:
    """The real path of the one file that the statements can change."""
    is_plain = is_known(text.replace(DUMP, "")) and not _OPENS_ANOTHER.search(text)
    if (
        call.program in _EMBEDDED
        and is_plain
        and re.fullmatch(r"(?!-)[^:]+", "".join(call.args[:1]))
    ):
        return call.shell.paths.real(call.args[0], call.cwd)
    return None


def _embedded_client(call: Call) -> None:
    """A file of statements, such as a schema, may drop what the database holds."""
    text = "\n".join((*call.args, call.stdin or ""))
    runs_a_file = not is_known((call.stdin or "")[:1]) or re.search(
        r"(?m)^(?:\.read |-init$)", text
    )
    if runs_a_file and call.cover is Cover.NONE and (database := _kept_database(call)):
        objection = f"`{shown(' '.join(call.words))}` {_RUNS_A_FILE}."
        call.touches(Verb.REPLACES, Named(database), objection)


def _print_file(call: Call) -> str | None:
    return DUMP if any(map(is_dump, call.args)) else None


def _client(call: Call) -> None:
    files = [call.content_of(path) or "" for path in call.values("-f --file -i")]
    text = "\n".join((*call.args, *call.values("-c -e -q -Q"), call.stdin or "", *files))
    # A string that is only searched for or inserted is not a statement.
    judge_statements(call, re.sub(r"(?i)(?:\blike|=)\s*'[^';]*'", "", text), _only_file(call, text))
    if re.search(r"\.(?:remove|deleteOne)\s*\(|^[ \t]*\.restore\b", text, re.MULTILINE):
        call.hold("destroys data in a database")
    if DUMP in text or any(map(is_dump, call.args)):
        does = "runs a file whose name says that it drops or overwrites data"
        _hold_unless_own(call, does, _only_file(call, text))
    if "sqlite" in call.program and re.search(r"(?i)\b(?:insert|create|replace|alter)\b", text):
        call.writes(*call.operands()[:1])
    call.replaces(*re.findall(r"(?m)^[ \t]*\.(?:backup|save)(?: main)? +['\"]?([^\s'\"]+)", text))
    if call.program in _EMBEDDED:
        _embedded_client(call)
    if DOWNLOADED in text:
        call.hold("runs statements that can't be read first")
    if any(not is_known(query[:1]) for query in call.values("-c --command -e --execute --eval")):
        call.cannot_tell("runs a statement that is computed")
    for script in _SHELL_ESCAPE.findall(text):
        call.runs_script(script)


def _tool(call: Call) -> None:
    judge_statements(call, "\n".join((*call.args, call.stdin or "")))


def _dump(call: Call) -> None:
    call.replaces(*call.values("-f --file -r --result-file"))


RULES: dict[str, Rule] = {
    CLIENTS: _client,
    "pg_dump pg_dumpall mysqldump": _dump,
    "cat zcat gunzip gzip xz zstd bzcat pv": _print_file,
    "bq influx turso wrangler prisma supabase wp sqlite-utils": _tool,
}
