"""Worst-case distributions in closed form, and the certifier that audits them."""
