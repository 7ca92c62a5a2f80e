"""Imports, scopes and guards: text in, uses out."""
