"""How fragile is this model on my data?"""

from .view import AuditView

__all__ = ["AuditView"]
