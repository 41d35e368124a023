"""What the commands print: the formats of findings, and each other command's text and JSON."""
