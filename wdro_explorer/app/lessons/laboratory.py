"""Lessons."""

from .lesson import Lesson

LESSONS: dict[str, Lesson] = {}
