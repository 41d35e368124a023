"""What a shell script writes into configuration files and the environment. No script is ever run."""
