"""The outbox of scores and webhooks, and its retries."""
