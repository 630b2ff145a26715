"""One MCP call, taken apart."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from shall.analysis.tools import verbs
from shall.analysis.tools.arguments import ToolArguments, arguments_of
from shall.effects import Deed

# The arguments by which one tool is told which of several things to do, and to what.
_SELECTOR = re.compile(r"(\w+_)?(method|action|operation|op|verb|(sub)?command)(_(id|name|type))?|run_type")
_THINGS = "resource_type kind service"
_MAX_CHOICES = 100
_DATABASES = (
    "sql db postgres postgresql pg psql mysql mariadb sqlite mssql oracle duckdb motherduck dbhub clickhouse "
    "snowflake bigquery redshift athena databricks trino d1 turso cockroachdb planetscale mongo mongodb "
    "redis valkey dynamodb firestore cassandra neo4j cypher elasticsearch opensearch"
)
# These drive a page or an app under test, where "drop", "send" and "restart" mean other things.
_BROWSERS = (
    "browser playwright puppeteer selenium chrome devtools firefox safari browserbase stagehand simulator "
    "emulator debugger hot"
)


@dataclass(frozen=True)
class ToolRequest:
    server: str
    tool: str
    given: Mapping[str, object]

    @cached_property
    def words(self) -> list[str]:
        """Of the tool's name, less the server's where it repeats that."""
        words, own = verbs.words_in(self.tool), verbs.words_in(self.server)
        while len(words) > 1 and words[0] in own and verbs.has_verb(words[1:]):
            words = words[1:]
        return words

    @cached_property
    def arguments(self) -> ToolArguments:
        runs = self.says("call invoke execute exec run use batch dispatch multi proxy")
        calls_tools = runs and (self.says("tool tools mcp action batch") or len(self.words) == 1)
        return arguments_of(self.given, may_call=calls_tools)

    @cached_property
    def chosen(self) -> list[str]:
        """What the arguments tell it to do. To a read, `action` is only something to search by."""
        if verbs.only_reads(self.words) and not self.says("query fetch"):
            return []
        selectors = (each for each in self.arguments.all if _SELECTOR.fullmatch(each.name))
        names = dict.fromkeys(text for each in selectors for text in each.values)
        # Of HTTP's methods, the address says more than the name.
        single = (name for name in names if re.fullmatch(r"(?i)(?!(post|put|patch)$)[\w.:-]+", name))
        return [name for name in single if _says_something(verbs.words_in(name))][:_MAX_CHOICES]

    @cached_property
    def doings(self) -> list[list[str]]:
        """The words for each thing that it does."""
        named = verbs.words_in(self.arguments.first(_THINGS))
        if not self.chosen:
            return [[*self.words, *named] if verbs.only_reads(self.words) else self.words]
        things = [word for word in self.words if word == "issue" or not verbs.has_verb([word])]
        chosen = [verbs.words_in(name) for name in self.chosen]
        doings = [[*words, *things, *named] if verbs.has_verb(words) else words for words in chosen]
        # A choice to read narrows `kubectl_rollout`, but not `delete_user`.
        is_general = set(verbs.deeds_of(self.words)) <= {Deed.CHANGE_SERVICE, Deed.DEPLOY}
        return doings if is_general and all(map(verbs.only_reads, doings)) else [self.words, *doings]

    @cached_property
    def reads(self) -> bool:
        return all(map(verbs.only_reads, self.doings))

    @cached_property
    def is_database(self) -> bool:
        return self.mentions(_DATABASES) or "database" in verbs.words_in(self.server)

    @cached_property
    def is_browser(self) -> bool:
        return self.mentions(_BROWSERS)

    def says(self, words: str) -> bool:
        """Whether the tool's name has one of them."""
        return not set(words.split()).isdisjoint(self.words)

    def does(self, words: str) -> bool:
        """The same, or what the arguments choose."""
        return any(not set(words.split()).isdisjoint(doing) for doing in self.doings)

    def mentions(self, words: str) -> bool:
        """Whether the server's or the tool's name has one of them."""
        return not self._all_words.isdisjoint(words.split())

    @cached_property
    def _all_words(self) -> frozenset[str]:
        names = f"{self.server} {self.tool}"
        # `GitHub` and `PostgreSQL` are one word each.
        return frozenset([*verbs.words_in(names), *verbs.words_in(names.lower())])


def _says_something(words: list[str]) -> bool:
    return verbs.has_verb(words) or verbs.only_reads(words)
