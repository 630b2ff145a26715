"""Clients of caches, queues and the databases that speak no SQL."""

import re
from collections.abc import Iterator, Sequence

from shall.effects import Deed, Effect, Target, Unknown, Write, marks
from shall.programs.shapes import (
    NOTHING,
    output,
    private_server,
    screened,
)
from shall.programs.spec import Invocation, Program
from shall.programs.targets import server
from shall.programs.verbs import service

_REDIS_READS = frozenset(
    """ping echo info dbsize time type ttl pttl exists keys scan randomkey get mget strlen getrange hget hmget
    hgetall hkeys hvals hlen hexists hscan lrange llen lindex smembers scard sismember sscan zrange zrevrange
    zrangebyscore zcard zscore zcount zrank zscan xrange xrevrange xlen xinfo xread xpending pfcount monitor
    subscribe psubscribe pubsub object role lastsave select command json.get ft.search ft.info
    hstrlen hrandfield srandmember smismember sinter sunion sdiff lpos zmscore zrevrank zrevrangebyscore
    zrangebylex getbit bitcount expiretime geopos geodist geosearch json.type ft._list""".split()
)
_REDIS_READING_FORMS = frozenset("get list info usage stats nodes slots len doctor latest history".split())
_MONGO_CALL = re.compile(r"\b(\w++)\s*\(")
_MONGO_READS = frozenset(
    """find findOne count countDocuments estimatedDocumentCount distinct aggregate stats explain sort limit
    skip toArray pretty forEach map print printjson stringify log getCollection getCollectionNames
    getCollectionInfos getIndexes getSiblingDB getName getMongo getDBNames version serverStatus status hello
    ObjectId ISODate Date keys project function""".split()
)
_MONGO_DESTROYS = frozenset("drop dropDatabase deleteMany remove dropUser dropAllUsers".split())


def _redis_command(words: Sequence[str]) -> Effect:
    name, form = (word.lower() for word in [*words, ""][:2])
    if name in ("flushall", "flushdb"):
        return Deed.DESTROY_DATA
    if name in ("del", "unlink") and (len(words) == 1 or not marks.is_known("".join(words))):
        return Deed.DESTROY_DATA
    if (
        name == "config"
        and form == "get"
        and re.search(r"pass|auth|^\*$|^r\w*\*", "".join(words[2:3]).lower())
    ):
        return Deed.REVEAL_SECRET
    reads_state = (
        name in ("config", "client", "memory", "cluster", "slowlog", "latency")
        and form in _REDIS_READING_FORMS
    ) or (name, form) == ("acl", "whoami")
    return Deed.QUERY if name in _REDIS_READS or reads_state else Deed.CHANGE_DATA


def _redis(call: Invocation) -> Iterator[Effect]:
    if call.operands:
        yield _redis_command(call.operands)
    elif call.has("--scan --stat --bigkeys --memkeys --latency"):
        yield Deed.QUERY
    elif call.stdin is None:
        yield Deed.INTERACTIVE
    else:
        yield from (_redis_command(line.split()) for line in call.stdin.splitlines() if line.strip())


def _mongo_script(text: str) -> Iterator[Effect]:
    calls = set(_MONGO_CALL.findall(text))
    if calls & _MONGO_DESTROYS or "dropDatabase" in text:
        yield Deed.DESTROY_DATA
    # `$out` and `$merge` write from within an aggregation, and `x["drop"]()` hides the name.
    elif marks.is_opaque(text) or re.search(r"\$out|\$merge|[\])]\s*\(", text):
        yield Deed.CHANGE_DATA
    else:
        pings = re.search(r"Command\(\s*\{?\s*['\"]?ping\b[^()]*\)[^(]*$", text) and len(calls) == 1
        yield Deed.QUERY if calls <= _MONGO_READS or pings else Deed.CHANGE_DATA


def _mongo(call: Invocation) -> Iterator[Effect]:
    files = [*call.values("-f --file"), *(word for word in call.operands if word.endswith(".js"))]
    scripts = call.values("--eval") or [*filter(None, [call.stdin])]
    yield from (Unknown(f"the script {path}") for path in files)
    for text in scripts:
        yield from _mongo_script(text)
    if not files and not scripts:
        yield Deed.INTERACTIVE


def _cypher(call: Invocation) -> Iterator[Effect]:
    text = " ".join(call.operands) or call.stdin
    if call.has("-f --file"):
        yield Unknown(f"the script {call.value('-f --file')}")
    elif text is None:
        yield Deed.INTERACTIVE
    elif re.search(r"(?i)\b(delete|drop)\b", text):
        yield Deed.DESTROY_DATA
    else:
        reads = re.match(r"(?i)\s*(match|return|show)\b", text) and not marks.is_opaque(text)
        changes = re.search(r"(?i)\b(create|merge|insert|set|remove|call|load|foreach)\b|;\s*\S|apoc", text)
        yield Deed.QUERY if reads and not changes else Deed.CHANGE_DATA


# fmt: off
_HERE = Target("database", "localhost")
_MONGO = "-h --host --port -u --username -p --password -d --db --uri --authenticationDatabase"
_MONGO_SERVER = server("-h --host", "--uri -d --db")

PROGRAMS = (
    screened("mongodump", Deed.QUERY, values=_MONGO, options={"-o --out": output}, targets=_MONGO_SERVER),
    screened("mongoexport", Deed.QUERY, values=_MONGO, options={"-o --out": Write}, targets=_MONGO_SERVER),
    screened(
        "cypher-shell", values="-a --address -u --username -p --password -d --database -f --file --format",
        refine=_cypher, targets=server("-a --address", "", "NEO4J_URI", "NEO4J_ADDRESS"),
    ),
    screened(
        "mongorestore mongoimport", Deed.CHANGE_DATA, values=_MONGO, when={"--drop": Deed.DESTROY_DATA},
        dry_run="--dryRun", targets=_MONGO_SERVER,
    ),
    private_server(
        "redis-server valkey-server mongod memcached", "--bind --bind_ip -l --listen",
        when={"--bind_ip_all": Deed.LISTEN},
        options={"--protected-mode": lambda mode: NOTHING if mode == "yes" else Deed.LISTEN},
    ),
    screened("kcat kafkacat", Deed.CHANGE_SERVICE, when={"-C -L -Q": Deed.QUERY, "-P": Deed.CHANGE_SERVICE}),
    screened("mosquitto_sub ldapsearch snmpget snmpwalk rabbitmq-diagnostics", Deed.QUERY),
    screened("mosquitto_pub kafka-console-producer kafka-console-producer.sh", Deed.CHANGE_SERVICE),
    Program(
        "redis-cli valkey-cli keydb-cli", flags_end_at=0, refine=_redis,
        switches="""--raw --no-raw --csv --json --tls --no-auth-warning -c -2 -3 --scan --stat --bigkeys
            --memkeys --latency --insecure -e -x --hotkeys""",
        values="-h -p -a -n -u -s -r -i --user --pass --pattern --count --cacert --cert --key",
        targets=server("-h -u"),
        examples={
            "redis-cli -n 2 HGETALL user:1": [Deed.QUERY, _HERE],
            "redis-cli config set dir /": [Deed.CHANGE_DATA, _HERE],
            "redis-cli FlushDB": [Deed.DESTROY_DATA, _HERE],
        },
    ),
    screened(
        "mongosh mongo", values=f"--eval -f --file {_MONGO}", refine=_mongo, targets=_MONGO_SERVER,
        examples={
            "mongosh --eval 'db.a.find().limit(1)'": [Deed.QUERY, _HERE],
            "mongosh --eval 'db.a.updateOne({}, {})'": [Deed.CHANGE_DATA, _HERE],
            "mongosh --eval 'db.a.deleteMany({})'": [Deed.DESTROY_DATA, _HERE],
        },
    ),
    screened(
        """kafka-topics kafka-topics.sh kafka-consumer-groups kafka-consumer-groups.sh kafka-configs
        kafka-configs.sh""",
        Deed.CHANGE_SERVICE, when={"--list --describe": Deed.QUERY, "--delete --execute": Deed.DESTROY_DATA},
    ),
    screened("kafka-console-consumer kafka-console-consumer.sh", Deed.QUERY),
    screened("kafka-delete-records kafka-delete-records.sh", Deed.DESTROY_DATA),
    service("rabbitmqctl rpk nats etcdctl", {"cluster_status": Deed.QUERY}, values="-p -n -s"),
    # Getting a message may take it off its queue.
    service("rabbitmqadmin", {"get": Deed.CHANGE_SERVICE}),
)
