import pytest
from hypothesis import given
from hypothesis import strategies as st

from shall.core.redaction import HIDDEN, UNCLEAR, redact

# Tokens are put together here, so that secret scanners do not take this file for a leak.
BODY = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
PREFIXES = (
    "ghp_ gho_ ghs_ github_pat_11 glpat- sk- sk-proj- sk-ant-api03- sk_live_ rk_test_ whsec_ AIzaSy ya29. "
    "GOCSPX- xoxb-12- xapp-1- npm_ hf_ gsk_ pypi-AgE dckr_pat_ hvs. SG. dop_v1_ shpat_ tskey-auth- glsa_"
)
TOKENS = [prefix + BODY for prefix in PREFIXES.split()] + ["AKIA" + "Q7" * 8, f"eyJ{BODY}.eyJ{BODY}.{BODY}"]

PLACES = [
    "TOKEN=@@ frob",
    "export GITHUB_TOKEN='@@'",
    'PGPASSWORD="@@" psql',
    "MYSQL_PWD=@@ mysql",
    "DB_PASS=@@; frob",
    "STRIPE_KEY=@@ node pay.js",
    "API_KEY_2=@@ frob",
    "docker run -e AWS_SECRET_ACCESS_KEY=@@ img",
    'docker run -e "DB_PASSWORD=@@" img',
    "frob --password @@ --x",
    "frob --api-key=@@",
    "frob --client-secret '@@'",
    "frob -token @@",
    "frob --auth-token\t@@",
    "frob --token \\\n  @@",
    "java -Ddb.password=@@ -jar app.jar",
    "curl -H 'Authorization: Bearer @@' example.com",
    'curl -H "authorization: token @@" example.com',
    "curl -H 'Authorization: Basic @@' example.com",
    "curl -H 'Authorization: @@' example.com",
    "curl -H 'X-Api-Key: @@' example.com",
    "curl -H 'X-Api-Key:@@' example.com",
    "curl -H 'PRIVATE-TOKEN: @@' example.com",
    "curl -H 'Cookie: sid=@@; theme=dark' example.com",
    "curl -b 'session=@@' example.com",
    "curl -s -u admin:@@ example.com",
    "curl \\\n  -s \\\n  --user 'admin:@@' example.com",
    "curl -H 'Content-Type: text/plain; charset=utf-8' 'example.com?a=1&b=2' -u admin:@@",
    "curl -u @@: https://api.example.com",
    "http -a admin:@@ example.com",
    "curl 'https://example.com/v1?key=@@&q=1'",
    "curl 'https://example.com/v1?q=1&access_token=@@'",
    "curl 'https://b.example.com/o?X-Amz-Signature=@@'",
    """curl -d '{"user": "me", "password": "@@"}' example.com""",
    'curl -d "{\\"apiKey\\":\\"@@\\"}" example.com',
    "psql postgres://app:@@@db.example.com/app",
    "redis-cli -u redis://:@@@cache:6379",
    "git clone https://oauth2:@@@example.com/a.git",
    "sqlcmd 'Server=db;Uid=sa;Pwd=@@;'",
    "mysql -u root -p@@ app",
    "sshpass -p @@ ssh host",
    "docker login -u me -p @@ example.com",
    "echo @@ | docker login --password-stdin",
    "echo '@@' | sudo -S true",
    "redis-cli -h cache -a @@ ping",
    "aws configure set aws_secret_access_key @@",
    "npm config set //example.com/:_authToken @@",
    "gh secret set NAME --body @@",
    "openssl rsa -passin pass:@@ -in a.pem",
    "psql -c \"alter user app password '@@'\"",
    "mysql -e \"create user app identified by '@@'\"",
    "python -c \"login(password='@@')\"",
    "python -c \"os.environ['API_TOKEN'] = '@@'\"",
    "node -e 'const secret = \"@@\"'",
    "cat > a.yml <<E\ndb:\n  password: @@\nE",
    "cat > a.ini <<E\r\naws_secret_access_key = @@\r\nE",
    "echo 'machine example.com login me password @@' >> netrc",
    'frob --token "${TOKEN:-@@}"',
]

UNCHANGED = [
    # Code, in a secret's place.
    "TOKEN=$(rm -rf x) frob",
    "TOKEN=`rm -rf x` frob",
    'frob --password "$(rm -rf x)"',
    "frob --password '$(rm -rf x)'",
    "frob --token <(rm -rf x)",
    'TOKEN="${X:-$(rm -rf x)}"',
    "TOKEN= rm -rf x",
    "TOKEN=;frob",
    "TOKEN='' frob --wipe ''",
    "frob --password\nwipe x",
    "frob --password --force",
    "frob --no-password wipe",
    "xargs -I --token rm -rf x",
    "SECRET='rm -rf x'; sh -c \"$SECRET\"",
    "SECRET='cd x; wipe .'; sh -c \"$SECRET\"",
    "echo 'token='; wipe x; echo ''",
    "echo 'token='a; wipe x; echo ''",
    'echo "token=\'"; wipe x; echo "\'"',
    "TOKEN=/home/user/Documents; frob --purge $TOKEN",
    "TOKEN=~/Documents; frob --purge $TOKEN",
    "python -c 'token=shutil.rmtree;token(p)'",
    "python -c 'token=wipe(p)'",
    "curl https://a:$(wipe)@example.com",
    "echo -----BEGIN PRIVATE KEY-----\nwipe x\necho -----END PRIVATE KEY-----",
    # No secret at all.
    'curl -H "Authorization: Bearer $TOKEN" example.com',
    'curl -H "Authorization: Bearer ${TOKEN}" example.com',
    "curl https://example.com:8443/a@b",
    "frob --max-tokens=500 --key=2 --token-file t.txt",
    "git checkout task-1234567890123456789012 && pip install sk-learn-something",
    "git show 4ec77d44f62efeb38d7e044a1db318f6a9394384",
    "git commit -m 'Fix token: refresh it before the password: prompt'",
    "grep 'password=' a.txt | grep 'b'",
    "pytest -k 'token == x' --bypass=cache",
    "mkdir -p build && docker run -p 80:80 mongo -p x",
    "mysql -p app",
    "cat > a.py <<E\ndef login(token: str, password: Optional[str]):\n    send(token=token)\nE",
]


@pytest.mark.parametrize("token", TOKENS)
def test_a_token_is_known_by_its_look(token):
    assert redact(f"frob {token} --x '{token}';ls") == f"frob {HIDDEN} --x '{HIDDEN}';ls"


@pytest.mark.parametrize("template", PLACES)
def test_a_value_in_a_secrets_place_is_hidden(template):
    secret = "hunter2-Zq9x7Lm4"
    before, after = template.split("@@", 1)
    assert redact(before + secret + after) == before + HIDDEN + after


@pytest.mark.parametrize(
    "secret", ["swordfish", "p@$$w0rd!", "pässwörd", "/K7MDENG+bPxRfiCYEXAMPLEKEY0wJalrXUtnF"]
)
def test_passwords_of_any_look(secret):
    assert redact(f"PASSWORD='{secret}' frob") == f"PASSWORD='{HIDDEN}' frob"


@pytest.mark.parametrize("command", UNCHANGED)
def test_code_and_ordinary_words_stay(command):
    assert redact(command) == command


@pytest.mark.parametrize("secret", ["correct horse battery", "a;b&c", "Pa$sword1", "wipe --all x", 'it"s'])
def test_what_may_be_secret_or_code_is_hidden_and_marked(secret):
    assert redact(f"frob --password '{secret}'") == f"frob --password '{UNCLEAR}'"


def test_the_literal_start_of_a_value_is_hidden_and_its_substitution_kept():
    assert redact('TOKEN="abc123$(wipe x)"') == f'TOKEN="{HIDDEN}$(wipe x)"'
    assert redact("TOKEN=abc123$(wipe x)") == f"TOKEN={HIDDEN}$(wipe x)"


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\\n"])
def test_a_private_key(newline):
    lines = ["-----BEGIN RSA PRIVATE KEY-----", BODY * 2, BODY * 2, "Zm9v==", "-----END RSA PRIVATE KEY-----"]
    assert redact(newline.join(lines)) == newline.join([lines[0], HIDDEN, lines[-1]])


def test_a_command_after_key_material_stays_on_its_own_line():
    assert redact(f": PRIVATE KEY-----\n{BODY * 2}\nreboot\n-----END").endswith(f"{HIDDEN}\nreboot\n-----END")


def test_a_secret_that_an_excerpt_cut_short():
    assert "hunter" not in redact("`psql postgres://app:hunter…` and `frob --token 'hunter…`")


PIECES = st.sampled_from(
    [
        *"'\" ;|&\n=:\\$()`@",
        "token",
        "--password ",
        "TOKEN=",
        "https://a:",
        "Bearer ",
        "mysql -p",
        "x1",
        HIDDEN,
    ]
)
TEXTS = st.lists(PIECES, max_size=12).map("".join)


@given(TEXTS, st.sampled_from(["$(wipe)", "`wipe`", ";wipe;", "|wipe ", "\n;wipe\n", "&&wipe "]), TEXTS)
def test_code_never_vanishes_without_the_mark(before, code, after):
    redacted = redact(before + code + after)
    assert "wipe" in redacted or UNCLEAR in redacted


@given(TEXTS)
def test_redacting_twice_changes_nothing(text):
    assert redact(redact(text)) == redact(text)


@pytest.mark.parametrize(
    "unit",
    ["token='", "curl ", "://a:", "--a", "eyJ", "sk-", "config ", "echo --with-token ", "PRIVATE KEY----- "],
)
def test_repetitive_text_ends(unit):
    """Quadratic matching would take hours here. The benchmark has the times."""
    assert redact(unit * (100_000 // len(unit)) + f" ghp_{BODY}").endswith(HIDDEN)


def test_a_secret_is_found_wherever_it_lies_in_a_long_text():
    for offset in range(970, 1010):
        padding = "x" * offset
        assert (
            redact(f"{padding}\nfrob --token \\\n abc123\nls") == f"{padding}\nfrob --token \\\n {HIDDEN}\nls"
        )
