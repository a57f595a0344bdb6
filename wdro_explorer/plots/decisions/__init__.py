"""Figures of portfolios, orders and worst-case images."""
