"""Homework: students write the course's algorithms, and are told what is wrong with them."""

from .checking import Result, Verdict, check
from .tasks import EXERCISES

__all__ = ["EXERCISES", "Result", "Verdict", "check"]
