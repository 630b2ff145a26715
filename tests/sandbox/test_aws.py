"""Where AWS requests go, against where botocore itself would send them. Nothing here is sent anywhere."""

import botocore.session
import pytest

from shall.sandbox.base.outside import Forbidden
from shall.sandbox.base.requests import Door
from shall.sandbox.credentials.aws import Aws
from tests.sandbox.aws_requests import client_of, request_of

SESSION = botocore.session.Session()


@pytest.fixture
def send(outside_with):
    def forward(service, operation, region="eu-west-1", agent="", **variables):
        aws = Aws(outside_with(AWS_ACCESS_KEY_ID="id", AWS_SECRET_ACCESS_KEY="secret", **variables), Door(1))
        inside = aws.variables()
        client = client_of(service, region, inside["AWS_ACCESS_KEY_ID"], inside["AWS_ENDPOINT_URL"], SESSION)
        request = request_of(client, operation)
        request.headers["user-agent"] += agent
        return aws.forward(request)

    return forward


def scope_of(headers):
    return headers["authorization"].split("/")[2:4]


@pytest.mark.parametrize(
    "call",
    [
        # Hosts that are not SERVICE.REGION.amazonaws.com.
        *("datazone ListDomains", "iot-data ListRetainedMessages", "iotsecuretunneling ListTunnels"),
        # Global services, which are signed for a region of their own.
        *(
            "iam ListUsers",
            "iam ListUsers cn-north-1",
            "networkmanager ListCoreNetworks",
            "route53 ListHostedZones",
        ),
        # Services that share a signing name, in each protocol.
        *("bedrock-agent ListAgents", "bedrock-runtime Converse", "bedrock ListFoundationModels"),
        *(
            "dynamodbstreams ListStreams",
            "dynamodb ListTables",
            "ses ListIdentities",
            "mailmanager ListRelays",
        ),
        # A prefix for the operation, a host for the account, and other partitions.
        *("servicediscovery DiscoverInstances", "s3control ListJobs", "sqs ListQueues us-gov-west-1"),
    ],
)
def test_a_request_goes_where_botocore_would_send_it(send, call):
    service, operation, region, *_ = *call.split(), "eu-west-1"
    real = request_of(client_of(service, region, "id", session=SESSION), operation)
    forward = send(service, operation, region)
    assert (forward.origin, scope_of(forward.headers)) == (f"https://{real.host}", scope_of(real.headers))


def test_the_clients_name_for_the_service_settles_a_tie(send):
    forward = send(
        "lexv2-models", "ListTagsForResource", agent=" md/command#lexv2-models.list-tags-for-resource"
    )
    assert forward.origin == "https://models-v2-lex.eu-west-1.amazonaws.com"


def test_the_users_own_endpoints_stand(send):
    assert send("sqs", "ListQueues", "us-east-2", AWS_USE_FIPS_ENDPOINT="true").origin.startswith(
        "https://sqs-fips."
    )
    own = send("dynamodbstreams", "ListStreams", AWS_ENDPOINT_URL_DYNAMODB_STREAMS="http://localhost:8000")
    assert own.origin == "http://localhost:8000"


@pytest.mark.parametrize(
    "call",
    [
        *(
            "s3control GetDataAccess",
            "eks-auth AssumeRoleForPodIdentity",
            "gamelift RequestUploadCredentials",
        ),
        "gamelift CreateBuild",
    ],
)
def test_an_operation_that_returns_keys_is_refused(send, call):
    with pytest.raises(Forbidden, match="mint"):
        send(*call.split())
