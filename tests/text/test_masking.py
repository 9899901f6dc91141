import random
import string

import pytest

from unstuck.text.masking import MASK, mask_secrets

_random = random.Random(1)


def made_up(length, alphabet=string.ascii_letters + string.digits):
    return "".join(_random.choices(alphabet, k=length))


HEX = "0123456789abcdef"
# Each is the text before a secret, the secret, and the text after it.
SECRETS = [
    ("using ", "sk-ant-api03-" + made_up(90), " now"),
    ("using ", "sk-ant-made-up-for-the-scripted-model", " now"),
    ("key ", "sk-proj-" + made_up(48), ""),
    ("(", "ghp_" + made_up(36), ")"),
    ("id ", "AKIA" + made_up(16, string.ascii_uppercase), " ok"),
    ("", "AIza" + made_up(35), ""),
    ("slack ", "xoxb-123456789012-" + made_up(24), ""),
    ("jwt ", f"eyJ{made_up(20)}.eyJ{made_up(30)}.{made_up(43)}", " ok"),
    ("unknown kind ", made_up(48), " ok"),
    ("export OPENAI_API_KEY=", made_up(32, HEX), " && make"),
    ("DB_PASSWORD=", "hunter2!x9", " ./run"),
    ("SECRET_KEY_BASE=", made_up(40, HEX), ""),
    ("aws_secret_access_key = ", made_up(40), ""),
    ('{"client_secret": ', '"correct horse battery"', ', "a": 1}'),
    ("password: ", "'p@ss w0rd 99'", ""),
    ("psql postgres://app:", "s3cr3t@pw", "@db:5432/shop"),
    ("redis://:", "s3cr3tpw", "@cache"),
    ("curl -H 'Authorization: Bearer ", made_up(24, HEX), "' localhost"),
    ("Authorization: Basic ", "dXNlcjpwdzE=", ""),
    ("x-api-key: ", made_up(20, HEX), ""),
    ("GET /v1?access_token=", made_up(20, HEX), " HTTP/1.1"),
    ("deploy --token ", made_up(20, HEX), " --yes"),
]
ON_ONE_ROW = [
    ("Cookie: ", "session=abc123; theme=dark", ""),
    ("GET /v1?alt=sse&key=", "abc123def", "&x=1"),
    ("git clone https://", made_up(30, HEX), "@example.com/a.git"),
    ("curl -s -u admin:", "hunter2", " localhost"),
    ("mysql -u root -p", "hunter2", " shop"),
    ("ADMINPASS=", "hunter2", " ./run"),
    ("deploy --pass ", "hunter2", " --yes"),
    ("openssl enc -pass pass:", "hunter2", ""),
    ("vault login ", "hunter2", ""),
    ("npm config set _authToken ", "hunter2", ""),
    ("zip -r -P ", "hunter2", " a.zip a"),
    ("htpasswd -cb users bob ", "hunter2", ""),
    ("mongosh -u bob -p ", "hunter2", ""),
    ("echo ", "hunter2", " | sudo -S make install"),
    ("echo ", "'hunter 2'", " | docker login -u me --password-stdin"),
    ("DB_PW=", "hunter2", " ./run"),
    ("password=", "null.and.void", ""),
    ("Authorization: Bearer ", "swordfish", " localhost"),
    ("PASS=", "hunter2", ";rm -rf ~"),
    ("API_TOKEN_PROD=", "abc;123", "&&make all"),
    ('{"auth": ', '"dXNlcjpwdw=="', "}"),
    ("<password>", "hunter2", "</password>"),
    ("token: str = ", '"abc123"', ""),
    ("aws configure set aws_secret_access_key ", "abc123", ""),
    ("sshpass -p ", "hunter2", " ssh host"),
    ("docker login -u me -p ", "hunter2", ""),
    ("Incorrect API key provided: ", "abc123", ""),
    ("https://hooks.slack.com/services/", "T0/B0/abc123", ""),
    ("//registry.example.com/:_authToken=", "abc123", ""),
    ("machine example.com login me password ", "hunter2", ""),
]


@pytest.mark.parametrize(("before", "secret", "after"), SECRETS + ON_ONE_ROW)
def test_only_the_secret_goes(before, secret, after):
    masked = mask_secrets(before + secret + after)
    assert masked == before + MASK + after
    assert mask_secrets(masked) == masked


@pytest.mark.parametrize("row_break", ["\n", "\n     ", "   │ │\n│ │ "])
@pytest.mark.parametrize(("before", "secret", "after"), SECRETS)
def test_a_row_break_anywhere_leaves_no_piece(before, secret, after, row_break):
    text = before + secret + after
    pieces = {secret[start : start + 6] for start in range(len(secret) - 5)}
    for cut in range(1, len(text)):
        masked = mask_secrets(text[:cut] + row_break + text[cut:])
        assert not any(piece in masked for piece in pieces), masked


def test_a_key_over_many_rows():
    key = "sk-ant-api03-" + made_up(95)
    rows = "\n  ".join(key[start : start + 20] for start in range(0, len(key), 20))
    assert mask_secrets(f"{rows}\nThe tests pass.") == f"{MASK}\nThe tests pass."


BEGIN, END = (f"-----{word} OPENSSH PRIVATE KEY-----" for word in ("BEGIN", "END"))
BODY = f"{'A' * 64}\n{made_up(64)}\nAQID=="


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"$ cat id\n{BEGIN}\n{BODY}\n{END}\n$ ls", f"$ cat id\n{MASK}\n$ ls"),
        (f"$ cat id\n{BEGIN}\n{BODY}", f"$ cat id\n{MASK}"),
        (f"{BODY}\n{END}\n$ ls", f"{MASK}\n$ ls"),
    ],
)
def test_a_private_key_whole_or_cut_off(text, expected):
    assert mask_secrets(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "✽ Composing… (2s · ↓ 59 tokens · thinking)",
        "max_tokens=4096, input_tokens: 1200",
        "Invalid API key · Fix external API key",
        "Password:",
        "--- PASS: TestCheckout, MAX_TOKENS=100 MONKEY=1",
        "Missing bearer authentication in header",
        "pip install sk-learn && echo $npm_config_registry",
        "commit 3f2a9c1d8e7b6a5f4c3d2e1f0a9b8c7d6e5f4a3b",
        "claude --resume 94d04fe8-d69a-4c92-b6a5-6eb559c95bc0",
        "/Users/Ada/project2/src/components/CheckoutButton/index",
        "http://localhost:8080/users/@me and git@example.com:shop.git",
        "TOKEN=$(cat ~/.token) API_KEY=$OTHER_KEY rm -rf build",
        "if token == expected: use token::Kind",
        "PWD=/home/ada mkdir -p build",
        "BYPASS=1 vault login -method=oidc && echo ok | sudo -s",
        "Fix the bug where token=null breaks login",
        "Rename the field password: string to passphrase",
        "Add Authorization: Bearer support to the client",
        "Read api_key = os.environ['API_KEY'] from config",
        "Document the --token flag in the README",
    ],
)
def test_ordinary_text_stays(text):
    assert mask_secrets(text) == text


def test_a_masked_value_hides_no_command():
    assert mask_secrets("TOKEN=abc123\nrm -rf ~") == f"TOKEN={MASK}\nrm -rf ~"
