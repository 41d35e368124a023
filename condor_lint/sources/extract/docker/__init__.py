"""Images and containers, as Dockerfiles and Compose files describe them."""
