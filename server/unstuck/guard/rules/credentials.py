"""Programs that show, make or remove credentials. Files that hold them are in `path_names`."""

import re

from unstuck.guard.call import Call, Rule
from unstuck.guard.shell.expansion import ENVIRONMENT, SECRET_NAME

HELD = {
    "reads or changes credentials": """
        security find-*-password|dump-keychain|export|delete-*|add-*|unlock-keychain|set-*
        secret-tool|keyring|pass|gopass|lpass|bw|keepassxc-cli|keyctl|git-credential-manager
        op read|item|document|inject|signin
        vault|bao read|kv|token|login|delete|write|secrets|operator|lease|policy|auth
        doppler|infisical secrets|export
        sops -d|--decrypt
        sops|ansible-vault decrypt|view
        gpg|gpg2 --export-secret-keys|--export-secret-subkeys|--delete-secret-keys|--delete-keys
            |--delete-secret-key|--delete-key|--delete-secret-and-public-key|-d|--decrypt
        ssh-add !-l|-L
        ssh-keygen !-l|-F|-f
        ssh-keygen -p|-R
        gh|glab auth token
        gh|glab auth status -t|--show-token
        aws configure get|set|export-credentials|import
        aws * get-secret-value|batch-get-secret-value|get-session-token|get-login*|assume-role*
            |get-authorization-token|get-federation-token|decrypt
        aws ssm --with-decryption
        gcloud ... print-*-token|access
        gcloud auth login|activate-service-account
        az ... get-access-token|list-keys|show-connection-string
        az ... secret|keys|credential show|list|download
        kubectl|oc|k get|describe secret|secrets|secret/*|secrets/*|*,secret*|secret*,*
        kubectl|oc|k config view --raw|--flatten
        npm|pnpm|yarn token
        npm|pnpm|yarn config get *token*|*_auth*|*password*
        heroku auth:token|config|config:get|pg:credentials*
        fly|flyctl auth token
        vercel env pull
        rails credentials:show
        terraform|tofu state pull
        getent shadow|gshadow
    """,
}


def _print_environment(call: Call) -> str | None:
    if any(map(SECRET_NAME.search, call.operands())):
        call.hold("prints a credential")
    return None if call.operands() else ENVIRONMENT


def _list_variables(call: Call) -> str | None:
    return ENVIRONMENT if call.args in ((), ("-p",), ("-x",)) else None


def _forge_api(call: Call) -> None:
    if call.args[:1] != ("api",):
        return
    method = "".join(call.values("-X --method")).upper()
    if method in ("DELETE", "PUT", "PATCH") or re.search(r"mutation\b", " ".join(call.args)):
        call.hold("uses your login to change something that others share")


RULES: dict[str, Rule] = {
    "printenv": _print_environment,
    "set export declare": _list_variables,
    "gh glab": _forge_api,
}
