"""What leaves the server: alerts, questions for a language model, and metrics."""
