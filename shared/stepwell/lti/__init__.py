"""The tool's side of LTI 1.3 with Advantage: what its messages hold, and when to believe them. Nothing here does I/O.

Start with `logins.py` and `launches.py`. `registration.py` describes a platform and `tool.py` Stepwell, `tokens.py`
signs and verifies, and `deep_linking.py` and `advantage.py` have the messages of the services.
"""
