"""Names of files and folders that the guard treats specially, all in lower case."""

import re

from unstuck.guard.tables import names

SECRET_FOLDERS = names(".ssh .aws .azure .gnupg .kube .password-store .oci .secrets")
SECRET_FILES = names(
    """.env .envrc .netrc _netrc .pgpass .my.cnf .mylogin.cnf .pypirc .git-credentials .htpasswd
    .vault-token .vault_pass .s3cfg .boto .dockercfg .credentials.json id_rsa id_dsa id_ecdsa
    id_ed25519 credentials.json credentials.toml credentials.yml credentials.yaml credentials.csv
    secrets.json secrets.toml secrets.yml secrets.yaml secrets.txt kubeconfig terraform.tfstate
    .dev.vars terraform.tfvars"""
)
SECRET_FILES_IN_HOME = names(
    """.npmrc .yarnrc.yml .terraformrc .bash_history .zsh_history .psql_history
    .mysql_history .python_history .docker .config .databrickscfg"""
)
SECRET_PATH = re.compile(
    r"""
      /\.env\.[^/]+$ | /[^/]*(?:prod|production|secrets?)\.env$
    | [^/.]\.(?:pem|key|p12|pfx|jks|keystore|kdbx|ppk|keychain(?:-db)?)$
    | /id_(?:rsa|dsa|ecdsa|ed25519)[^/.]*$ | /(?:service[-_]?account|client_secret)[^/]*\.json$
    | /\.config/(?:gh|gcloud|hub|op|rclone|doctl|sops|glab-cli|github-copilot|stripe|git/cred)
    | /\.config/(?:google-chrome|chromium|bravesoftware|microsoft-edge|vivaldi|opera)
    | /\.mozilla(?:/|$) | /library/(?:keychains|cookies|safari|httpstorages) | \.binarycookies$
    | /library/containers/com\.apple\.safari | /library/application\ support/.*/cookies$
    | /library/application\ support/
      (?:google|chromium|bravesoftware|microsoft\ edge|firefox|arc|vivaldi|com\.opera[^/]*)(?:/|$)
    | /(?:login\ data|cookies\.sqlite|logins\.json)$ | /\.local/share/keyrings
    | /\.docker/config\.json$ | /\.[^/]+/(?:credentials[^/]*|auth\.json|oauth_creds\.json|token)$
    | /secrets?/[^/]+\.(?:ya?ml|json|txt|env|toml)$
    | /\.m2/settings | /\.gradle/gradle\.properties$ | /huggingface/token$
    | ^(?:/private)?/etc/(?:g?shadow|sudoers|master\.passwd|ssh/ssh_host|ssl/private|kubernetes)
    | ^/proc/[^/]+/(?:environ|mem)$ | ^(?:/var)?/run/secrets
    """,
    re.VERBOSE,
)
NOT_SECRET = re.compile(
    r"\.(?:example|sample|template|dist|defaults|schema|pub)$|^(?:ca|cert|fullchain|public)\.pem$"
)

SCRATCH_FILE = re.compile(r"(?:\.(?:log|tmp|out|pid|txt|csv|jsonl|gitkeep|keep)|__init__\.py)$")

LIVE_DATA = re.compile(
    r"(?i)\b(?:prod|production|live|backup)(?:\b|_)[^/]*\.(?:db|sqlite3?|sql|dump)$"
)

DATABASE_FILE = re.compile(
    r"(?i)\.(?:db3?|sqlite3?|s3db|duckdb|ddb|mdb|accdb|mdf|fdb|ibd|rdb|aof|realm)(?:[-.]wal)?$"
)
THROWAWAY_DATABASE = re.compile(
    r"(?i)(?:^|[._-])(?:test(?:s|ing)?|te?mp|scratch|cache|thumbs)[._-]"
)

# Folders with credentials somewhere below them.
SECRET_TREES = names("/etc /private/etc")
SECRET_TREES_IN_HOME = ("Library/Application Support", "Library/Containers")

BLANK_DEVICES = names("/dev/null /dev/zero /dev/random /dev/urandom")

# Folders that a package manager or an interpreter fills, and in which nobody works.
DEPENDENCY_FOLDERS = names(
    "node_modules bower_components jspm_packages .pnpm-store site-packages .venv __pycache__"
)
# What tools regenerate, wherever it is.
CACHES = DEPENDENCY_FOLDERS + names(
    """*.pyc *.pyo *.egg-info .eggs .pytest_cache .mypy_cache .ruff_cache
    .hypothesis .tox .nox .coverage .coverage.* htmlcov .nyc_output .next .nuxt .svelte-kit
    .turbo .vite .parcel-cache .angular .astro .docusaurus .expo .cache .gradle .dart_tool
    .eslintcache *.tsbuildinfo .ds_store .ipynb_checkpoints cmakefiles cmake-build-* *.o *.class
    .zig-cache .stack-work dist-newstyle storybook-static playwright-report
    package-lock.json yarn.lock pnpm-lock.yaml bun.lock bun.lockb poetry.lock uv.lock cargo.lock
    pods .terraform coverage.xml coverage.out"""
)
# Folders of a build's output, unless they lie among source files.
BUILD_FOLDERS = names(
    "build _build .build dist out target coverage obj venv _site .output test-results"
)
# The same, but only where git ignores it.
OUTPUT_IF_IGNORED = re.compile(
    r"""(?x)
      (?:^|/) (?: (?:bin|lib|_?gen|generated|public|site|[^/]+\.cache)/ | config\.(?:log|status)$ )
    | (?:^|/) coverage\.\w+$ | \.(?:so|dylib|dll|a|exe|mo|d|map|min\.js|min\.css)$"""
)
SOURCE_FOLDERS = names("src lib app source scripts data test tests")

# A cloud machine's metadata service, which hands out its credentials.
CREDENTIAL_SERVICE = re.compile(r"169\.254\.1(?:69|70)\.|metadata\.google\.internal|fd00:ec2::")
