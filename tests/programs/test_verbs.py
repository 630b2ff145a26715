import pytest

from shall.effects import Deed, Unknown, marks
from shall.programs import catalog
from shall.programs.flags import effects_of
from tests.verdicts import level_of

NAMES_LIKE_READS = ["list", "describe", "get", "show", "status", "logs", "list-service", "version", "help"]


@pytest.mark.parametrize("name", NAMES_LIKE_READS)
@pytest.mark.parametrize(
    "command",
    [
        "gcloud compute instances delete {}",
        "gcloud --project {} compute instances delete web",
        "gcloud logging logs delete {}",
        "gcloud run deploy {}",
        "az group delete -n {}",
        "az appservice plan delete --ids {}",
        "aws --profile {} rds delete-db-instance",
        "aws dynamodb delete-table --table-name {}",
        "heroku apps:destroy {}",
        "heroku -a {} addons:destroy db",
        "fly apps destroy {}",
        "doctl databases delete {}",
        "kubectl -n {} delete namespace shop",
        "helm uninstall {}",
    ],
)
def test_a_name_never_turns_harm_into_a_read(command, name):
    assert level_of(command.format(name)) == "ask"


@pytest.mark.parametrize("name", ["delete-me", "purge-worker", "deploy-preview"])
@pytest.mark.parametrize(
    "command",
    [
        "gcloud run services describe {}",
        "az vm show -n {}",
        "aws iam get-role --role-name {}",
        "fly logs -a {}",
    ],
)
def test_a_name_that_sounds_harmful_is_still_only_read(command, name):
    assert level_of(command.format(name)) == "allow"


@pytest.mark.parametrize("words", [["gcloud", "sql", marks.UNKNOWN, "list"], ["aws", "ec2", marks.UNKNOWN]])
def test_an_unknown_word_may_be_the_verb(words):
    effects = effects_of(catalog.find(words[0]), words)
    assert Deed.QUERY not in effects
    assert any(isinstance(effect, Unknown) for effect in effects)
