"""What an MCP call does to a service, by the verb in its name and the switches among its arguments."""

from collections.abc import Iterator

from shall.analysis.tools import verbs
from shall.analysis.tools.request import ToolRequest
from shall.effects import Act, Deed

# What an approval is for, beside the tool: who gets the message, and which system is changed.
_AIMS = (
    "to cc bcc recipient recipients channel channel_id chat_id phone_number owner repo workflow_id project "
    "project_id app context cluster namespace environment database collection table bucket name resource_type"
)
# A call's code, request or push says better what it changes or sends.
_VAGUE = (Deed.CHANGE_SERVICE, Deed.CHANGE_DATA, Deed.SEND)


def acts_of(request: ToolRequest, name: str, *, has_code: bool, is_told: bool) -> Iterator[Act | Deed]:
    """With `is_told`, another effect already says what it changes."""
    if request.is_browser and not request.says("delete"):
        return
    doings = [request.words] if has_code else request.doings
    deeds = {d: None for words in doings for d in verbs.deeds_of(words, of_data=request.is_database)}
    if not request.reads:
        deeds |= dict.fromkeys(_by_switches(request))
    if request.arguments.first("status") == "draft":
        deeds.pop(Deed.SEND, None)
    aims = sorted(f"{each.name}={','.join(each.values)}" for each in request.arguments.named(_AIMS))
    signature = " ".join([name, *request.chosen, *aims])
    for deed in deeds:
        if not (is_told and deed in _VAGUE):
            # Only as a plain deed is a comment held against the repository that it is written on.
            yield deed if deed is Deed.COLLABORATE else Act(deed, signature)


def _by_switches(request: ToolRequest) -> Iterator[Deed]:
    arguments = request.arguments
    states = {text.lower() for text in arguments.texts("visibility status state")}
    if (
        arguments.is_set("public is_public publish")
        or states & {"public", "publish", "published"}
        or (request.says("repository repo") and arguments.first("private") == "false")
    ):
        yield Deed.PUBLISH
    if request.says("pullrequest") and states & {"completed", "merged"}:
        yield Deed.MERGE
    if arguments.is_set("prune purge destroy is_destroy delete"):
        yield Deed.DESTROY_SERVICE
    if arguments.named("amount amount_cents") and (
        request.does("send transfer swap") or arguments.named("to recipient destination to_account payee")
    ):
        yield Deed.PAY
    if request.says("event meeting") and any(
        "attendees" in (each.name, each.within) for each in arguments.all
    ):
        yield Deed.SEND
    if request.says("aggregate") and any(
        {"out", "merge"} & {each.name, each.within} for each in arguments.all
    ):
        yield Deed.CHANGE_DATA
    if request.is_database and request.says("update") and request.says("many all") and not _picks(request):
        yield Deed.DESTROY_DATA


def _picks(request: ToolRequest) -> bool:
    filters = (value for key, value in request.given.items() if key.lower() in ("filter", "where", "query"))
    return any(each not in ({}, "", "{}", None) for each in filters)
