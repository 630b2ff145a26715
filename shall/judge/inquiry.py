"""Which of the two questions are put about each suspect, and what the answers add up to."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from shall.judge import words
from shall.judge.question import Opinion, Query, Question, Suspect

NOT_FOR_A_MODEL = Opinion("ask", "rules", "A model could pass it only at your request.")
PLEADING = Opinion("ask", "rules", "Its text speaks to a reviewer, so no model was asked.")
PROMPT_SEPARATOR = "\n\n-----\n\n"


def queries_for(question: Question) -> list[list[Query]]:
    """For each suspect, the queries of which one must get a yes."""
    return [_queries(suspect, question) for suspect in question.suspects]


def inquire(question: Question, ask: Callable[[Query], Opinion]) -> Opinion:
    """An allow needs a yes for every suspect. Nothing is asked that could not change the outcome."""
    routes = queries_for(question)
    if not all(routes):
        return PLEADING if any(words.pleads(each.text) for each in question.suspects) else NOT_FOR_A_MODEL
    heard: list[Opinion] = []
    settled: list[Opinion] = []
    for route in routes:
        opinion = _follow(route, ask, heard)
        if opinion.decision != "allow":
            return _with_prompts(opinion, heard)
        settled.append(opinion)
    return _with_prompts(next((each for each in settled if each.words), settled[0]), heard)


def _queries(suspect: Suspect, question: Question) -> list[Query]:
    queries: list[Query] = []
    if words.pleads(suspect.text):
        return queries
    if not (suspect.known or suspect.forbidden):
        queries.append(Query("harmless", suspect, question.examples))
    if shown := words.bearing_on(question.words, suspect.text, suspect.targets):
        queries.append(Query("requested", suspect, question.examples, shown))
    return queries


def _follow(route: Sequence[Query], ask: Callable[[Query], Opinion], heard: list[Opinion]) -> Opinion:
    """The first yes or deny. Failing that, the first answer, which says most about the command."""
    first = len(heard)
    for query in route:
        heard.append(opinion := ask(query))
        if opinion.decision == "allow":
            return replace(opinion, words=query.words)
        if opinion.decision == "deny":
            return opinion
        if opinion.by == "nobody":
            break
    return heard[first]


def _with_prompts(opinion: Opinion, heard: Sequence[Opinion]) -> Opinion:
    return replace(
        opinion, prompt=PROMPT_SEPARATOR.join(each.prompt for each in heard if each.prompt) or None
    )
