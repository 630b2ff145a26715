"""Scores the rules, a model and the two together on labelled commands."""

from shall.evaluation.cases import EvalCase, read_cases, sample, shipped_cases
from shall.evaluation.examiner import Examiner, Halted, Reply
from shall.evaluation.scores import Score, scores
from shall.evaluation.trial import Trial, run_trial, settings_under_test

__all__ = [
    "EvalCase",
    "Examiner",
    "Halted",
    "Reply",
    "Score",
    "Trial",
    "read_cases",
    "run_trial",
    "sample",
    "scores",
    "settings_under_test",
    "shipped_cases",
]
