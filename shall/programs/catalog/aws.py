"""The AWS command line. `make catalog` checks it against botocore's models of every operation."""

import re
from collections.abc import Iterator

from shall.effects import Deed, Effect, Mirror, Read, RunCode, RunFile, Target, Unknown, Write, marks
from shall.effects.intent import names_a_secret
from shall.programs import screening, targets
from shall.programs.catalog.stores import STORE
from shall.programs.shapes import NOTHING, command, group, screened, tool
from shall.programs.spec import Invocation, read_tree
from shall.programs.targets import switched_cluster
from shall.programs.verbs import effects_of_flags, effects_of_verbs

_PUBLIC = ("public-read", "0.0.0.0/0", "allUsers")
_REVEALS = re.compile(
    r"secret-value|password(?!-policy)|(?<!change-)token(?!-(vault|balance|metadata))|credentials|^decrypt"
    r"|^create-access-key|^assume-role|^generate-data-key(-pair)?$|-api-key$|-session-endpoint$|stream-key$"
    r"|^get-.*((?<!-public)(?<!-endpoint)(?<!-model)-access|-access-details|-access-keys)$"
)
# Their answers hold a password, a key or a token, which their names do not say.
_ALSO_REVEAL = frozenset(
    """amplify:get-app amplify:get-branch amplify:list-apps amplify:list-branches
    amplifybackend:get-backend-auth chime:get-bot chime:list-bots
    chime-sdk-identity:describe-app-instance-user-endpoint chime-sdk-meetings:get-attendee
    chime-sdk-meetings:list-attendees cloudhsmv2:describe-clusters codepipeline:get-job-details
    codepipeline:get-third-party-job-details codepipeline:list-webhooks cognito-idp:describe-user-pool-client
    cognito-idp:list-user-pool-client-secrets connecthealth:get-patient-insights-job
    datasync:describe-location-fsx-ontap datasync:describe-location-fsx-open-zfs dms:describe-endpoints
    appstream:describe-directory-configs datazone:get-connection datazone:list-connections
    directconnect:describe-virtual-interfaces ds:describe-directories
    ec2:describe-verified-access-trust-providers ec2:describe-vpn-connections
    ec2:get-vpn-connection-device-sample-configuration eventbridgev2:describe-event-source glue:get-connection
    glue:get-connections ivs:batch-get-channel ivs:get-channel ivs:get-stream-session
    ivs-realtime:get-ingest-configuration kinesis-video-signaling:get-ice-server-config
    kms:get-parameters-for-import lexv2-models:describe-bot-recommendation lightsail:download-default-key-pair
    mediapackage:describe-channel mediapackage:list-channels quicksight:describe-asset-bundle-import-job
    taxsettings:get-tax-registration taxsettings:list-tax-registrations wickr:get-oidc-info
    wickr:get-opentdf-config appsync:list-api-keys evs:get-environment interconnect:get-connection
    iot-managed-integrations:get-managed-thing location:describe-key storagegateway:describe-chap-credentials
    marketplace-agreement:get-agreement-entitlements workspaces-thin-client:get-environment
    workspaces-thin-client:list-environments route53domains:retrieve-domain-auth-code
    apigateway:get-usage-plan-key apigateway:get-usage-plan-keys ecr:get-login wafv2:list-api-keys
    invoicing:get-procurement-portal-preference pinpoint:get-gcm-channel
    pinpoint:get-baidu-channel iotwireless:get-wireless-device
    directconnect:describe-router-configuration""".split()
)
# Unless a query picks other fields, their answers hold an application's variables or start-up script.
_HOLD_VARIABLES = frozenset(
    """lambda:get-function lambda:get-function-configuration lambda:list-functions apprunner:describe-service
    elasticbeanstalk:describe-configuration-settings ec2:describe-launch-template-versions
    ec2:get-launch-template-data lightsail:get-container-services""".split()
)
# Verbs that only AWS has, or that elsewhere may change something.
_ONLY_READS = re.compile(
    r"(calculate|is|batch-is|transact-get)-.*|simulate-.*-policy|decode-authorization-message|test-dns-answer"
    r"|generate-credential-report"
    r"|select-(object-content|(aggregate-)?resource-config)"
)
_DESTROYS = frozenset(("schedule-key-deletion", "close-account", "release-address", "deregister-image"))
# It takes any start of a flag for the flag.
_REVEALING_FLAGS = ("--with-decryption", "--include-values")


def _reveals(area: str, operation: str) -> bool:
    shows = not operation.startswith(("list", "describe", "delete", "put", "update"))
    return f"{area}:{operation}" in _ALSO_REVEAL or (shows and _REVEALS.search(operation) is not None)


def _operation(call: Invocation) -> Iterator[Effect]:
    """`aws SERVICE OPERATION`: the second word is always the verb, and a resource's name never is."""
    words = [*call.path[1:], *call.operands]
    if len(words) < 2 or words[1] == "help" or (words[2:] == ["help"] and not call.flags):
        return
    area, operation = words[:2]
    arguments = [*words[2:], *(value for _, value in call.flags if value)]
    if _reveals(area, operation):
        yield Deed.REVEAL_SECRET
    elif operation in _DESTROYS:
        yield Deed.DESTROY_SERVICE
    elif operation.startswith("verify-") or operation == "get-activity-task":
        yield Deed.CHANGE_SERVICE  # It marks the address or domain as verified, or takes the task.
    elif _ONLY_READS.fullmatch(operation):
        yield Deed.QUERY
    else:
        effects = list(effects_of_verbs([operation], [area]))
        yield from effects
        if effects != [Deed.QUERY] and any(public in word for word in arguments for public in _PUBLIC):
            yield Deed.CHANGE_ACCESS
    yield from (
        Read(word.partition("://")[2]) for word in arguments if word.startswith(("file://", "fileb://"))
    )
    yield from _of_flags(call)
    if (f"{area}:{operation}" in _HOLD_VARIABLES and not call.has("--query")) or "userData" in arguments:
        yield Unknown("the variables in its answer, which may hold secrets")
    if area == "s3api" and operation in ("get-object", "get-object-torrent", "select-object-content"):
        yield from map(Write, call.operands[-1:])
    elif words[2:]:
        yield from screening.of_output(words[-1])  # An answer that is a stream goes to a file.


def _of_flags(call: Invocation) -> Iterator[Effect]:
    yield from effects_of_flags(call)
    for flag, _ in call.flags:
        if len(flag) > 4 and flag != "--include" and any(each.startswith(flag) for each in _REVEALING_FLAGS):
            yield Deed.REVEAL_SECRET
        elif flag.startswith("--cli-input"):
            yield Unknown(f"the parameters in {flag}")
        elif flag == "--debug":
            yield Unknown("the flag --debug, which prints the session's token")
    if re.search(r"(?i)environment\b|secret(?!s?list|arn|name)|password(?!last)", call.value("--query")):
        yield Unknown("the fields that the query picks, which may hold secrets")


def _statement(call: Invocation) -> Iterator[Effect]:
    texts = call.values("--query-string --sql") or [marks.UNKNOWN]
    for text in texts:
        yield RunFile(text[7:], "sql") if text.startswith("file://") else RunCode("sql", text)
    yield from _of_flags(call)


def _setting(call: Invocation) -> Iterator[Effect]:
    if any(names_a_secret(key.rpartition(".")[2]) for key in call.operands):
        yield Deed.REVEAL_SECRET


# fmt: off
_AWS = Target("aws")

PROGRAMS = (
    tool(
        "aws",
        {
            "s3": STORE,
            "configure": group({
                "list list-profiles": NOTHING,
                "get": _setting,
                "export-credentials": Deed.REVEAL_SECRET,
            }, does=Deed.CHANGE_MACHINE),
            "sso": group({"login logout": Deed.CHANGE_MACHINE}, refine=_operation),
            "eks": group({"update-kubeconfig": (Deed.CHANGE_MACHINE, switched_cluster())}, refine=_operation),
            "lambda": group({"update-function-code": Deed.DEPLOY}, refine=_operation),
            "logs": group({"start-query stop-query start-live-tail": Deed.QUERY}, refine=_operation),
            "athena redshift-data rds-data timestream-query": group({
                "start-query-execution execute-statement query":
                    command(values="--query-string --sql", refine=_statement),
            }, refine=_operation),
        },
        switches="--no-cli-pager --debug",
        values="""--profile --region --output --query --endpoint-url --color --cli-read-timeout --ca-bundle
            --cli-connect-timeout --cli-binary-format --cli-error-format --name --names --path --prefix --key
            --log-group-name --log-group-name-prefix --log-stream-name --bucket""",
        dry_run="--dry-run --dryrun", refine=_operation, targets=targets.aws,
        examples={
            "aws --region eu-west-1 deploy list-applications": [Deed.QUERY, _AWS],
            "aws ecr batch-delete-image --repository-name list": [Deed.DESTROY_SERVICE, _AWS],
            "aws iam attach-user-policy --user-name x": [Deed.CHANGE_ACCESS, _AWS],
            "aws ssm get-parameter --name db --with-dec": [Deed.QUERY, Deed.REVEAL_SECRET, _AWS],
            "aws s3 cp a.zip s3://b/ --exclude x": [read_tree("a.zip"), Deed.CHANGE_SERVICE, _AWS],
            "aws s3 sync s3://b out --delete": [Deed.QUERY, Mirror("out"), _AWS],
        },
    ),
    screened("awslocal localstack", Deed.CONTAINERS),
)
