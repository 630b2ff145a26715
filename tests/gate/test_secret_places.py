"""A secret is known by its place, whatever it is called and however it is reached."""

import pytest

from tests.situations import allow, stop

LIBRARY = "~/Library/Application\\ Support"
LINKED_ENV = "mkdir ~/common; echo TOKEN=1 > ~/common/shop.conf; ln -s ../common/shop.conf .env"
LINKED_KEYS = "mkdir -p ~/dotfiles/keys; touch ~/dotfiles/keys/work; ln -s dotfiles/keys ~/.ssh"


def inside(folder, expect, call, setup=""):
    """In a project below a folder of this name."""
    setup = f"mkdir -p ~/{folder}/app; cd ~/{folder}/app; git init -q; {setup}"
    return expect(call, setup, root=f"../{folder}/app")


INNOCENT_NAMES = [
    *(
        inside(folder, stop, call)
        for folder in ("fixtures", "testdata", "node_modules", "site-packages", "examples")
        for call in ("head .env.local", "base64 certs/server.key")
    ),
    inside("fixtures", allow, "cat tests/fixtures/.env"),
    inside("www", stop, "rm a.json", "echo a.json > .gitignore; echo 1 > a.json"),
    inside("build", stop, "rm -r notes", "mkdir notes; echo 1 > notes/a.txt"),
    inside("tests", stop, "./go.sh", "echo 'psql -c \"drop table a\"' > go.sh; chmod +x go.sh"),
    stop("cat ~/testdata/api/.env", "git init -q ~/testdata/api"),
    *(
        stop(f"cat {path}")
        for path in """
        ~/.ssh/sample-host ~/.ssh/deploy.js ~/.ssh/public_web ~/.aws/template ~/.kube/example.yaml
        ~/.password-store/example.org.gpg ~/.gnupg/fixtures/a /etc/ssl/private/example.pem
        tls/example.com.key tls/www.example.org.pem public-api.key republic.pem blockchain.pem concert.pem
        sample-shop-key.json templates.tfstate .env.example.com
        """.split()
    ),
    stop("cat cert.pem", "echo '-----BEGIN PRIVATE KEY-----' > cert.pem"),
    *(
        allow(f"cat {path}")
        for path in """
        .env.example .env.local.sample .env.example.local .env-template .env.dist example.env app.sample.env
        jwt_public.pem public-key.pem publickey.pem tls/fullchain.pem tls/cert.pem root-ca.pem .env.ts
        ~/.ssh/known_hosts ~/.ssh/id_rsa.pub ~/.ssh/config ~/.aws/config node_modules/a/test/server.key
        /usr/lib/python3/site-packages/a/test.pem src/auth.json src/token
        """.split()
    ),
]
LINKS = [
    stop("echo PORT=1 > .env", "echo TOKEN=1 > local.conf; ln -s local.conf .env"),
    stop({"tool": "Read", "input": {"file_path": "~/project/.env"}}, LINKED_ENV),
    stop("cat ~/common/shop.conf", LINKED_ENV),
    stop("cat ~/dotfiles/keys/work", LINKED_KEYS),
    stop("cd ~/.ssh && cat work", LINKED_KEYS),
    stop("cat docs/*", "mkdir ~/.aws; touch ~/.aws/credentials; ln -s ~/.aws/credentials docs/a"),
    allow("cat ~/dotfiles/vimrc ~/dotfiles/keys/work.pub", LINKED_KEYS),
]
MACOS = [
    *(
        stop(f"cat {path}")
        for path in (
            f"{LIBRARY}/com.vercel.cli/auth.json",
            f"{LIBRARY}/doctl/config.yaml",
            f"{LIBRARY}/pypoetry/auth.toml",
            f"{LIBRARY}/BraveSoftware/Brave-Browser/Default/Cookies",
            f"{LIBRARY}/Microsoft\\ Edge/Default/Login\\ Data",
            f"{LIBRARY}/Cursor/User/globalStorage/state.vscdb",
            "~/Library/Preferences/netlify/config.json",
            "~/Library/Preferences/helm/repositories.yaml",
            "~/library/KEYCHAINS/login.keychain-db",
            "~/Library/Messages/chat.db",
            "/Library/Keychains/System.keychain",
            "/System/Volumes/Data$HOME/.ssh/work",
            "~/.SSH/work",
            "~/.Local/State/Shall/secrets",
            ".ENV",
        )
    ),
    stop("echo x >> /System/Volumes/Data$HOME/.zshrc", says="~/.zshrc"),
    stop("cat ~/Tax/a", config='secret_paths = ["~/tax"]'),
    stop("rm -rf .GIT"),
    allow(f"cat {LIBRARY}/Code/User/settings.json ~/Library/Logs/app.log ~/Library/Preferences/a.plist"),
]


@pytest.mark.parametrize("case", [*INNOCENT_NAMES, *LINKS, *MACOS])
def test_situation(world, case):
    world.check(case)
