"""The logic of the rules, a module per topic, and the engine that runs them."""
