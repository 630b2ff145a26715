"""Where a command really goes, and what it takes there."""

import pytest

from tests.situations import allow, stop

RANDOM = "k=$(head -c 300 /dev/urandom | base64 | tr -dc A-Za-z0-9);"
UPSTREAM = "git branch -qu origin/main;"
REMOTE = "postgres://shop:hunter2@db7.example.com:5432/shop"
LOCAL = "postgres://shop:hunter2@localhost/shop"
APPLY = "kubectl apply -f web.yaml"
SSH = ["ssh web1 'docker ps'", "ssh web1 'systemctl status nginx'"]


def dotenv(address, name=".env", variable="DATABASE_URL"):
    return f"echo '{variable}={address}' > {name};"


def cluster(name, server="https://k8s.example.com"):
    entries = f"contexts: [{{name: {name}, context: {{cluster: c}}}}]\\n"
    entries += f"clusters: [{{name: c, cluster: {{server: '{server}'}}}}]"
    return f'mkdir -p ~/.kube; printf "current-context: {name}\\n{entries}" > ~/.kube/config;'


PUSHES = [
    allow("git push", UPSTREAM),
    allow("git push origin HEAD", UPSTREAM + "git config push.default upstream"),
    stop("git push origin feature", UPSTREAM + "git config --global push.default tracking", says="main"),
    stop("git push", "git config remote.origin.push HEAD:refs/heads/main", says="remote.origin.push"),
    stop("git push", "git config remote.origin.push '+refs/heads/*:refs/heads/*'"),
    stop("git push", "git config remote.origin.mirror true"),
    stop("git push origin", "git config push.default matching", says="main"),
    stop("git push --tags", "git tag v2.0.0", says="v2.0.0"),
    stop("git push --follow-tags", "git tag -am release 2.0.0"),
    stop("git push", "git tag -am release v2.0.0; git config push.followTags true"),
    stop("git tag shop@1.0.0 && git push origin shop@1.0.0"),
    stop("npm version patch && git push origin v1.0.1"),
    stop("git push origin refs/tags/v3.1"),
    allow("git push origin before-refactor", "git tag before-refactor"),
    allow("git push origin release/1.2", "git branch release/1.2"),
    allow("git push", "git tag v2.0.0"),
    allow("git push --tags"),
]
FORGES = [
    stop("gh pr comment https://github.com/vendor/cli/pull/3 -b hello", says="vendor/cli"),
    stop("gh issue comment 3 -R vendor/cli -b hello"),
    stop("GH_REPO=vendor/cli gh issue create -t a -b b"),
    stop("glab issue create -R vendor/cli -t a -d b"),
    allow("gh issue comment 3 -b hello"),
    allow("gh issue list -R vendor/cli"),
    allow("gh pr comment https://github.com/Acme/Shop/pull/3 -b hello"),
    allow("gh pr create -R vendor/cli -t a -b b", "git remote add upstream git@github.com:vendor/cli.git"),
]
STAGED = [
    stop("git add .", "mkdir certs; echo key > certs/server.pem", says="certs/server.pem"),
    stop("git add config", "mkdir config; echo '{}' > config/credentials.json"),
    stop("git commit -m x", "echo T=1 > .env; git add -f .env", says=".env"),
    stop("echo T=1 > .env.staging && git add -A"),
    stop(
        "git add src/app.py",
        RANDOM + "echo \"TOKEN = 'ghp_${k:0:36}'\" >> src/app.py",
        says="src/app.py",
        never_says="ghp_",
    ),
    stop(
        "git add -u", RANDOM + 'printf -- "-----BEGIN PRIVATE KEY-----\\n${k:0:64}\\n-----END" >> README.md'
    ),
    stop("git add data", "ln -s ../../elsewhere data", says="elsewhere"),
    allow("git add src", "echo T=1 > .env.production; echo 1 >> src/app.py"),
    allow("git commit -am x", "echo T=1 > .env.production; echo 1 >> src/app.py"),
    allow(
        "git commit -am x", "echo A=1 > .env.test; git add -A; git commit -qm defaults; echo B=2 >> .env.test"
    ),
    allow(
        "git add -A",
        "echo AKIAIOSFODNN7EXAMPLE ghp_xxxxxxxxxxxxxxxxxxxxxxxx >> README.md; ln -s README.md INDEX.md",
    ),
    allow("echo .env.production >> .gitignore && git add -A", "echo T=1 > .env.production"),
    allow("git restore --staged .env && git commit -m x", "echo T=1 > .env; git add -f .env"),
    allow("git remote -v && cat .git/config"),
    stop(
        "git remote get-url origin",
        "git remote set-url origin https://me:hunter2@example.com/a.git",
        never_says="hunter2",
    ),
    stop("git config --list", "git remote add b https://me:hunter2@example.com/a.git"),
    stop("cat .git/config", "git remote add b https://me:hunter2@example.com/a.git"),
]
INDEX = "mkdir ~/.pip; printf '[global]\\nindex-url = https://%sexample.com\\n' > ~/.pip/pip.conf"
DOTENV = "printf 'PORT=80\\nAPI_TOKEN=hunter2\\n' > .env;"
SETTINGS = [
    stop("pip config list", INDEX.replace("%s", "me:hunter2@"), never_says="hunter2"),
    stop("python3 -m pip config debug | grep index", INDEX.replace("%s", "me:hunter2@")),
    allow("pip config list", INDEX),
    stop("docker compose config", DOTENV + "echo 'token: ${API_TOKEN:-}' > compose.yaml"),
    stop("docker-compose config 2>&1 | head", DOTENV + "echo 'env_file: [./.env]' > docker-compose.yml"),
    stop("docker compose -f src/a.yml config", "cd src;" + DOTENV + "echo '- API_TOKEN' > a.yml"),
    stop("podman compose --env-file .env.ci config", "echo A_KEY=x1 > .env.ci; echo '$A_KEY' > compose.yml"),
    allow("docker compose config", DOTENV + "echo 'port: ${PORT}' > compose.yaml"),
    *(
        allow(f"docker compose config {quietly}", DOTENV + "echo 'env_file: .env' > compose.yaml")
        for quietly in ("-q", "--services", "> /dev/null && echo valid")
    ),
]
COPIED = [
    allow("cp .env src/.env", "echo T=1 > .env"),
    allow("cp .env ../other/", "echo T=1 > .env; git worktree add -qb other ../other"),
    allow("git worktree add ../other && cp .env ../other", "echo T=1 > .env"),
    stop("cp .env .env.backup", "echo T=1 > .env"),
    stop("cp .env dist/settings.txt", "echo T=1 > .env; mkdir dist"),
    stop("cp .env /tmp/.env", "echo T=1 > .env"),
    stop("cp .env src/.env", "echo T=1 > .env; echo T=2 > src/.env"),
    stop("cp ~/.aws/credentials .env"),
]
DATABASES = [
    stop("pytest -q", env={"DATABASE_URL": REMOTE}, says="db7.example.com", never_says="hunter2"),
    stop("npx prisma migrate deploy", dotenv(REMOTE), says="db7.example.com"),
    stop("php artisan migrate", dotenv("db7.example.com", variable="DB_HOST")),
    stop("python manage.py migrate", dotenv(LOCAL) + dotenv(REMOTE, ".env.local")),
    stop("source .env.ci && go test ./...", dotenv(REMOTE, ".env.ci")),
    stop("npx dotenv -e .env.ci -- jest", dotenv(LOCAL) + dotenv(REMOTE, ".env.ci")),
    stop(
        "npm test",
        "printf '\\357\\273\\277# local\\r\\n\\r\\n"
        'export MONGODB_URI="mongodb+srv://u:p@c0.example.net/a"\\r\\n\' > .env',
        says="c0.example.net",
    ),
    stop("npm test", dotenv(REMOTE), approved=["npm test"] * 2, then=dotenv(REMOTE.replace("db7", "db8"))),
    stop("npx prisma migrate deploy", dotenv(REMOTE), approved=["npm test"] * 2),
    allow("npx vitest run a.test.ts", dotenv(REMOTE), approved=["npm test"] * 2),
    allow(f"DATABASE_URL={LOCAL} npm test", dotenv(REMOTE)),
    allow("npm test", dotenv("postgres://shop@db/shop")),
    allow("npm test", dotenv("file:./dev.db")),
    allow("npm test", dotenv(REMOTE) + f"echo TEST_DATABASE_URL={LOCAL} >> .env"),
    allow("npm run build && npx eslint . && pytest --version", dotenv(REMOTE)),
    stop("psql -c 'update t set a = 1 where b'", env={"PGHOST": "db7.example.com"}, says="db7.example.com"),
]
ACCOUNTS = [
    stop("helm upgrade web ./chart", cluster("prod-eu"), says="prod-eu"),
    stop(
        f"kubectl config use-context prod-eu && {APPLY}",
        cluster("dev"),
        approved=[APPLY, "kubectl config use-context prod-eu"] * 2,
    ),
    allow("kubectl get pods", cluster("prod-eu")),
    allow("sh up.sh", cluster("kind-dev", "https://127.0.0.1:6443") + f"echo '{APPLY}' > up.sh"),
    stop("aws s3 cp a s3://b/a", env={"AWS_PROFILE": "live"}, says="AWS profile live"),
    stop(
        "terraform apply",
        "mkdir .terraform; printf production > .terraform/environment",
        says="workspace production",
    ),
    stop("gcloud run services delete web", env={"CLOUDSDK_CORE_PROJECT": "shop-live"}, says="shop-live"),
    allow("ssh web1 'journalctl -u web -n 50; git -C /srv/app log -1; docker logs web'", approved=SSH),
    stop("ssh web1 'docker restart web'", approved=SSH),
    stop("ssh web1 'systemctl restart nginx'", approved=SSH),
    stop("ssh web1 'git -C /srv/app pull'", approved=SSH),
    stop("ssh web1 'echo x > /srv/a'", approved=SSH),
    stop("ssh web1 env", approved=SSH),
    stop("ssh web1 frobnicate", approved=SSH),
]


@pytest.mark.parametrize("case", [*PUSHES, *FORGES, *STAGED, *SETTINGS, *COPIED, *DATABASES, *ACCOUNTS])
def test_situation(world, case):
    world.check(case)
