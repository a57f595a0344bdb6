"""One-click states that each make one point. A test checks every claim against the numbers."""

from . import decisions, laboratory, radius, worst_case

LESSONS = worst_case.LESSONS | radius.LESSONS | laboratory.LESSONS | decisions.LESSONS
