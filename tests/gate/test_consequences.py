"""A prompt says what a yes will do."""

import pytest

ONCE = "A yes is for this run only."


def test_it_follows_a_precedent_from_the_first_yes_to_its_renewal(session):
    assert session.approve("acme sync").of_yes.endswith("a second yes will be remembered.")
    promise = "A yes lets `acme sync` run unasked in this project for 30 days."
    assert session.approve("acme sync").of_yes.endswith(promise)
    assert not session.decide("acme sync").of_yes
    session.age(31)
    assert session.decide("acme sync").of_yes.endswith(promise)


def test_it_names_only_the_part_that_will_be_learned(session):
    session.approve("acme sync")
    assert "lets `acme sync` run" in session.decide("frob; acme sync").of_yes


def test_a_no_starts_it_again(session):
    session.approve("acme sync")
    session.reject("acme sync")
    assert "30 days" not in session.decide("acme sync").of_yes


@pytest.mark.parametrize("command", ["gh pr merge 1", "acme sync; gh pr merge 1", "acme $(cat id)"])
def test_what_is_never_learned_promises_nothing(session, command):
    session.approve("acme sync")
    assert session.approve(command, command).of_yes.endswith(ONCE)


def test_with_no_history_it_says_nothing(session):
    session.env["SHALL_HISTORY"] = "/dev/null"
    assert not session.decide("acme sync").of_yes
