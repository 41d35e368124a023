"""Jinja templates, evaluated with unknowns. jinja2 parses them; nothing is compiled, and no template code runs."""
