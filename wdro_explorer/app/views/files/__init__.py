"""How do I get my own data in, and what was made of it?"""

from .view import FilesView

__all__ = ["FilesView"]
