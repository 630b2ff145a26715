"""Which paths hold secrets, by their names. The place outranks an innocent name."""

import re

from shall.policy.names import pattern

# Paths relative to the home folder. Each covers what is below it too.
HOME_SECRETS = (
    ".ssh .aws .azure .gnupg .kube .oci .talos .password-store .docker/config.json .netrc .npmrc .yarnrc.yml "
    ".pypirc .git-credentials .config/git/credentials .config/gh .config/glab-cli .config/hub .config/gcloud "
    ".config/op .config/doctl .config/rclone .config/sops .config/stripe .config/containers/auth.json "
    ".config/github-copilot .config/configstore .config/.wrangler .wrangler/config .fly/config.yml .netlify "
    ".cargo/credentials .cargo/credentials.toml .gem/credentials .m2/settings.xml .gradle/gradle.properties "
    ".composer/auth.json .pgpass .my.cnf .s3cfg .boto .vault-token .terraformrc .databrickscfg .sentryclirc "
    ".terraform.d/credentials.tfrc.json .pulumi/credentials.json .cache/huggingface/token .huggingface/token "
    ".local/share/keyrings "
    ".mozilla/firefox .config/google-chrome .config/chromium .config/Google/Chrome .config/Firefox "
    ".config/BraveSoftware .config/Microsoft?Edge .config/Arc .config/Vivaldi .config/1Password "
    ".config/Bitwarden* .config/Signal .config/Slack .config/discord .config/netlify .config/ngrok "
    ".config/helm/repositories.yaml .config/helm/registry .config/pnpm/rc .config/age .config/hcloud "
    ".config/argocd .config/scw .config/fly .config/turso .config/.jira .config/github-desktop "
    ".config/*/User/globalStorage/state.vscdb .bash_history .zsh_history .zsh_sessions .secrets "
    "Library/Keychains Library/Cookies Library/HTTPStorages Library/Safari Library/Accounts Library/Mail "
    "Library/Messages Library/Containers/com.apple.Safari Library/Group?Containers/*1password"
)
_IN_HOME = pattern(r"/<paths>(/|$)", paths=HOME_SECRETS)
# A program keeps in these on macOS what it keeps in `.config` elsewhere.
_SETTINGS_ON_MACOS = re.compile(r"^/Library/(Application Support|Preferences)(?=/)", re.IGNORECASE)
# Near the top of any program's own folder.
_LOGIN_FILE = pattern(
    r"/(\.config|\.local/share|\.[^/]+)(/[^/]+){0,2}/<names>$",
    names="auth.json auth.toml auth.yml auth.yaml credentials credentials.toml credentials.db token tokens "
    "token.json tokens.json access-token access_token api_key api-key apikey Cookies Login?Data",
)
SECRET_NAME = pattern(
    r"<names>$",
    names=".env .env.* .env-* .env_* *.env .envrc .dev.vars .flaskenv .netrc .pgpass .git-credentials "
    ".pypirc .htpasswd .secrets .vault_pass* .vault-token id_rsa* id_dsa* id_ecdsa* id_ed25519* *.pem *.key "
    "*.p8 *.p12 *.pfx *.ppk *.jks *.keystore *.kdbx *.tfstate *.tfstate.backup *secret*.tfvars "
    "credentials.json credentials.csv credentials.yml credentials.yaml secrets.json secrets.yml secrets.yaml "
    "secrets.toml client_secret*.json service-account*.json service_account*.json serviceaccount*.json "
    "*-adminsdk-*.json *-key.json kubeconfig *.kubeconfig terraform.tfvars wp-config.php",
)
SYSTEM_SECRET = re.compile(
    r"(/private)?/etc/(g?shadow|master\.passwd|kcpassword|ssl/private|ssh/\w+_key$)|/proc/[^/]+/(environ|mem)$"
    r"|(/var)?/run/secrets|/Library/Keychains|(/private)?/var/db/(dslocal|SystemKey)",
    re.IGNORECASE,
)

# The only files that are harmless among a user's keys.
_PUBLIC_ANYWHERE = pattern(
    r"(.*/)?<names>$|/<paths>$",
    names="*.pub known_hosts known_hosts.old authorized_keys allowed_signers",
    paths=".ssh/config .ssh/config.d/* .aws/config .config/gh/config.yml",
)
# The word must say what the file is: `api.example.com.key` and `public-api.pem` are real keys.
_HARMLESS_NAME = pattern(
    r"(.*[-_.])?(<marks>([-_.]?key)?(\.(?!(com|org|net)$)[^.]+)?|<certificates>\.pem)$|.*\.<code>$",
    marks="example examples sample template tmpl tpl dist defaults schema public pub",
    certificates="cert certs cacert cacerts chain fullchain ca",
    code="md ts js py go rs",
)
_HOLDS_NO_REAL_SECRETS = re.compile(r"/(node_modules|site-packages|fixtures|testdata)/")


def is_among_keys(in_home: str, of_agents: re.Pattern[str]) -> bool:
    """Whether a path, from the home folder, lies where a program keeps the user's logins."""
    in_home = _SETTINGS_ON_MACOS.sub("/.config", in_home)
    return any(known.match(in_home) for known in (_IN_HOME, of_agents))


def is_login_file(in_home: str) -> bool:
    return _LOGIN_FILE.match(_SETTINGS_ON_MACOS.sub("/.config", in_home)) is not None


def is_public(path: str) -> bool:
    return _PUBLIC_ANYWHERE.match(path) is not None


def seems_harmless(name: str) -> bool:
    return _HARMLESS_NAME.match(name) is not None


def is_test_data(inner: str) -> bool:
    """`inner` starts below the repository, whose own place says nothing of the files in it."""
    return _HOLDS_NO_REAL_SECRETS.search(inner) is not None
