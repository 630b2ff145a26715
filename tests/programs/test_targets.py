"""Which system each command says that it acts on."""

import shlex

import pytest

from shall.effects import Target, marks
from shall.programs import catalog
from shall.programs.flags import effects_of


def targets(line):
    words = shlex.split(line)
    return [effect for effect in effects_of(catalog.find(words[0]), words) if isinstance(effect, Target)]


@pytest.mark.parametrize(
    "line",
    """npm test; npm run test:e2e; pnpm test; yarn test:unit; bun test; deno test -A; node --test; jest;
    vitest run; playwright test; cypress run; ng test; pytest -x; unittest discover; tox; nox; manage.py test;
    hatch test; go test ./...; gotestsum; cargo test; cargo-nextest run; rspec; rails test; rake; rake spec;
    phpunit; pest; artisan test; composer test; mix test; gradlew test; gradlew build; mvn verify; sbt test;
    dotnet test; swift test; make test; just test; task test; bazel test //...; turbo run test; flutter
    test""".split(";"),
    ids=str.strip,
)
def test_test_runners_reach_the_test_database(line):
    assert targets(line) == [Target("test database")]


@pytest.mark.parametrize(
    "line",
    """prisma migrate deploy; prisma db seed; drizzle-kit push; knex migrate:latest; sequelize db:seed:all;
    typeorm migration:run; alembic upgrade head; manage.py migrate; manage.py loaddata a; flask db upgrade;
    rails db:migrate; rake db:seed; artisan migrate; console doctrine:migrations:migrate; mix ecto.migrate;
    dotnet-ef database update; flyway migrate; dbmate up; goose up; sqlx migrate run; diesel migration run;
    gradlew flywayMigrate; npm run db:migrate; make seed""".split(";"),
    ids=str.strip,
)
def test_migrations_reach_the_database(line):
    assert targets(line) == [Target("database")]


@pytest.mark.parametrize(
    "line",
    """pytest --help; make -n test; npm run lint:test; npm run build; npm run db:generate; prisma generate;
    manage.py runserver; manage.py makemigrations; go build; mvn install -DskipTests; terraform fmt; helm
    lint; kubectl config current-context; gh pr view 1 -R a/b; gh api repos/a/b/issues; tox -e
    lint""".split(";"),
    ids=str.strip,
)
def test_what_reaches_no_system_has_no_target(line):
    assert targets(line) == []


NAMED = {
    "kubectl --kubeconfig k.yml --context eu apply -f a": Target("cluster", "eu", "k.yml"),
    "helm upgrade web . --kube-context eu": Target("cluster", "eu"),
    "flux suspend hr web --context=eu": Target("cluster", "eu"),
    "kubectl config use-context eu": Target("cluster", "eu", selects=True),
    "kubectx -": Target("cluster", marks.UNKNOWN, selects=True),
    "aws eks update-kubeconfig --name eu": Target("cluster", marks.UNKNOWN, selects=True),
    "aws sqs purge-queue --profile live": Target("aws", "live"),
    "serverless deploy --aws-profile live": Target("aws", "live"),
    "gcloud compute instances stop a --project live": Target("gcloud", "live"),
    "gcloud config set project live": Target("gcloud", "live", selects=True),
    "gsutil cp a gs://b": Target("gcloud"),
    "bq --project_id=live mk a": Target("gcloud", "live"),
    "az vm stop -n a --subscription live": Target("azure", "live"),
    "az account set -s live": Target("azure", "live", selects=True),
    "tofu import a b": Target("workspace"),
    "psql postgres://u@db7.example.com/shop -c x": Target(
        "database", "postgres://u@db7.example.com/shop", variables=("PGHOST", "PGHOSTADDR")
    ),
    "mysql -hdb7.example.com shop -e x": Target(
        "database", "db7.example.com/shop", variables=("MYSQL_HOST",)
    ),
    "redis-cli -u redis://db7.example.com set a 1": Target("database", "redis://db7.example.com"),
    "mongosh mongodb://db7.example.com/a --eval x": Target("database", "mongodb://db7.example.com/a"),
    "migrate -database postgres://db7/a up": Target("database", "postgres://db7/a"),
    "flyway -url=jdbc:mysql://db7/a migrate": Target("database", "jdbc:mysql://db7/a"),
    "artisan migrate --env=staging": Target("database", file=".env.staging"),
    "rake db:migrate RAILS_ENV=staging": Target("database", file=".env.staging"),
    "make test DATABASE_URL=postgres://db7/a": Target("test database", "postgres://db7/a"),
    "dotenv -e .env.staging -- jest": Target("database", file=".env.staging"),
    "uv run --env-file .env.staging pytest": Target("database", file=".env.staging"),
    "gh issue create -R a/b": Target("repository", "a/b"),
    "gh pr comment https://github.com/a/b/pull/1 -b x": Target("repository", "github.com/a/b"),
    "gh api repos/{owner}/{repo}/issues -f title=x": Target("repository"),
    "glab mr note https://gitlab.com/a/b/-/merge_requests/1 -m x": Target("repository", "gitlab.com/a/b"),
    "glab api projects/a%2Fb/issues -f title=x": Target("repository", "a/b"),
    "tea issues create -r a/b": Target("repository", "a/b"),
}


@pytest.mark.parametrize("line", NAMED)
def test_the_command_names_its_target(line):
    assert targets(line) == [NAMED[line]]
