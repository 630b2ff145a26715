"""Scores the rules, a model and the two together on labelled commands."""

from shall.evaluation.calibration import TradeOff, calibrate, save_thresholds, trade_offs
from shall.evaluation.cases import EvalCase, cases_from, read_cases, sample, shipped_cases, shipped_requests
from shall.evaluation.examiner import Examiner, Halted, Reply
from shall.evaluation.runs import Candidate, EvalRun, run_cases
from shall.evaluation.scores import Score, scores
from shall.evaluation.trial import Trial, run_trial, settings_under_test

__all__ = [
    "Candidate",
    "EvalCase",
    "EvalRun",
    "Examiner",
    "Halted",
    "Reply",
    "Score",
    "TradeOff",
    "Trial",
    "calibrate",
    "cases_from",
    "read_cases",
    "run_cases",
    "run_trial",
    "sample",
    "save_thresholds",
    "scores",
    "settings_under_test",
    "shipped_cases",
    "shipped_requests",
    "trade_offs",
]
