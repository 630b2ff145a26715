"""The words by which tools' names say what they do, and to what."""


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Verbs.
HANDS_OUT = _set("get read fetch retrieve show view download")
READS = HANDS_OUT | _set(
    "list search find query describe lookup count check inspect preview validate verify explain analyze "
    "analyse ask browse diff compare estimate simulate calculate summarize watch wait lint suggest recommend "
    "whoami can is has plan grep glob cat ls peek"
)
DESTROYS = _set(
    "delete del destroy drop dropdb erase flush flushall flushdb nuke obliterate purge teardown terminate "
    "truncate uninstall unpublish wipe shred expunge trash rm rmdir unlink deprovision decommission "
    "deregister prune"
)
REMOVES = _set("remove clear reset cleanup discard empty")
MAKES = _set(
    "create add new make issue submit initiate place execute process confirm capture approve accept finalize "
    "complete schedule start trigger run do post put"
)
ALTERS = MAKES | _set("update set edit modify change patch write save upsert insert replace assign attach")
PAYS = _set("pay refund charge payout withdraw buy sell purchase trade donate wire stake liquidate")
SENDS = _set("send reply forward post tweet retweet broadcast notify email sms dm announce respond toot")
DEPLOYS = _set("deploy redeploy promote rollback ship")
GRANTS = _set("grant revoke share unshare invite ban kick suspend deactivate impersonate")
# These change a running system, whatever it is.
OPERATES = _set(
    "apply scale restart reboot shutdown pause rollout rotate trigger rerun retry dispatch disable upgrade "
    "install cordon drain evict provision restore revert failover migrate kill cancel void archive transfer "
    "overwrite maintenance"
)
VERBS = (
    READS | DESTROYS | REMOVES | ALTERS | PAYS | SENDS | DEPLOYS | GRANTS | OPERATES
    | _set("publish release merge upload push stop")
)  # fmt: skip

# Things. A name that ends in a report asks about what stands before it: `deploy_status`.
STATES = _set("status info details history stats statistics")
REPORTS = STATES | _set("logs log metrics summary report schema docs help quote")
MONEY = PAYS | _set(
    "payment payments refunds charges payouts transfer transfers order orders invoice invoices subscription "
    "subscriptions withdrawal swap funds money dispute position positions checkout credit"
)
CURRENCIES = _set("funds money payment token tokens eth sol btc usdc crypto coin coins asset")
MESSAGES = _set("message messages email mail sms tweet broadcast campaign dm announcement incident")
ACCESS = _set(
    "collaborator collaborators member members membership permission permissions role roles acl access "
    "apikey password visibility protection invitation owner ownership admin sharing iam policy"
)
DISCUSSIONS = _set("issue issues pullrequest pr comment review discussion ticket note")
SYSTEMS = _set(
    "cluster instance instances vm server droplet deployment pod pods namespace machine resource resources "
    "stack bucket dns zone domain firewall secret secrets env variable variables function worker service "
    "pipeline workflow job flag webhook repository repo kubectl helm"
)
RECORDS = _set("row rows record records many")
# What is put back in a moment, or was only the tool's own state.
SLIGHT = _set(
    "label labels tag tags reaction reactions assignee assignees reviewer reviewers watcher watchers star "
    "breakpoint breakpoints filter filters selection highlight highlights console bookmark cache context "
    "session conversation formatting background dependency relation link sub cart view zoom state thinking "
    "thoughts"
)
# These verbs are as often the thing that is acted on.
ALSO_THINGS = MONEY | MESSAGES | _set(
    "release deploy merge run trigger share invite issue schedule process archive trash reply rollout update "
    "change patch set post rollback dispatch maintenance"
)  # fmt: skip
# Each stands for one word. None of its own words is a verb there.
COMPOUNDS = {
    r"(merge|pull) requests?": "pullrequest",
    r"api (key|token)(s?)": r"apikey\2",
    r"drag (and )?drop|drop down|(dry|test) run|release notes?|payment (link|method)s?|(sort|z|tab) order"
    r"|post mortem|(send|press) keys?|(port|go|navigate|fast) forward": "thing",
    r"set (active|current)": "thing",
    r"book (flight|hotel|ride|trip|room)s?": "buy",
    r"power off": "shutdown",
    r"(pulumi|stack|infra)( cli)? up": "deploy",
    r"api post": "api create",
    r"(roll|tear|clean|shut) (back|down|up)": r"\1\2",
}
