"""What does the adversary do, and why must mass sometimes escape to infinity?"""

from .view import WorstCaseView

__all__ = ["WorstCaseView"]
