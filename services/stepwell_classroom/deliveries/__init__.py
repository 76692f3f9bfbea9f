"""The outbox of scores and webhooks, and its retries.

Start with `outbox.py`. A `Dispatcher` sends one kind of delivery, and `http.py` makes every outgoing call.
"""
