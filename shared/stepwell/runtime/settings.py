"""Settings, from flags or from environment variables that start with STEPWELL_."""

import math
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, FilePath, SecretStr, ValidationError, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from stepwell.errors import InputError


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="STEPWELL_", env_ignore_empty=True, frozen=True)

    # Where the data and the events are: one SQLite file in `data`, or PostgreSQL and Kafka.
    data: Path = Field(
        Path("stepwell-data"), description="The folder of `stepwell up`: its SQLite file and its API keys."
    )
    database_url: SecretStr | None = Field(
        None, description="The PostgreSQL URL of a cluster. For TLS, add `?sslmode=verify-full&sslrootcert=FILE`."
    )
    database_connections: int = Field(
        8, ge=4, description="Connections for calls and consumers. Background work opens a few more."
    )
    kafka: str = Field("", description="The Kafka brokers of a cluster, separated by commas.")

    # Serving.
    host: str = Field("127.0.0.1", description="The address to listen on. Any other than loopback needs API keys.")
    port: int = Field(50051, ge=0, le=65535, description="The gRPC port.")
    http_port: int = Field(
        8080, ge=0, le=65535, description="The HTTP port, for health checks, metrics and the gateway."
    )
    keys_file: Path | None = Field(
        None, description="The file of the API keys to accept. By default it is `keys.json` in the data folder."
    )
    tls_cert: FilePath | None = Field(
        None,
        description="The PEM certificate for gRPC and HTTPS. After a renewal, only HTTPS needs a restart.",
    )
    tls_key: FilePath | None = Field(None, description="The certificate's private key, as an unencrypted PEM file.")
    max_calls: int = Field(
        512,
        ge=1,
        description="Calls in progress, beyond which a call gets RESOURCE_EXHAUSTED, or 429 from the gateway.",
    )
    outbox_limit: int = Field(
        1_000_000, ge=1, description="Unpublished events, beyond which changes get RESOURCE_EXHAUSTED."
    )
    drain_seconds: float = Field(
        0,
        ge=0,
        description="How long to go on serving, unready, after SIGTERM. Calls in progress then get 10 s to finish.",
    )
    connection_age_seconds: float = Field(
        60, gt=0, description="How often a cluster asks its clients to reconnect, so that they find new replicas."
    )
    log_level: Literal["DEBUG", "INFO", "WARNING", "ERROR"] = Field(
        "INFO", description="How much to log. DEBUG adds the messages of exceptions, which can quote a learner."
    )

    # Calling other services, or as a command, calling Stepwell.
    server: str = Field(
        "",
        description="What to call: `HOST:PORT`, a pattern such as `{service}:50051`, or `SERVICE=HOST:PORT,...`.",
    )
    key: SecretStr | None = Field(None, description="The API key to call with.")
    key_file: Path | None = Field(
        None, description="A file with the API key to call with. It is read again each second."
    )
    tls: bool = Field(False, description="Call over TLS, trusting the usual certificate authorities.")
    tls_ca: FilePath | None = Field(None, description="Call over TLS, trusting the authorities in this PEM file.")

    kafka_prefix: str = Field(
        "stepwell",
        pattern=r"^[A-Za-z0-9._-]{1,100}$",
        description="The start of the names of topics and consumer groups.",
    )
    kafka_partitions: int = Field(12, ge=1, description="The partitions of each new topic.")
    kafka_replicas: int | None = Field(
        None,
        ge=1,
        description="Replicas of each new topic: by default one a broker, up to 3. From 3, two must be in sync.",
    )
    kafka_retention_days: float = Field(7, gt=0, description="How long each new topic keeps its events.")
    kafka_session_seconds: float = Field(
        6, gt=0, description="How long a dead or frozen replica keeps its partitions. Brokers allow no less by default."
    )
    kafka_tls: bool = Field(False, description="Reach Kafka over TLS, trusting the usual certificate authorities.")
    kafka_ca: FilePath | None = Field(
        None, description="Reach Kafka over TLS, trusting the authorities in this PEM file."
    )
    kafka_sasl: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] | None = Field(
        None, description="The SASL mechanism for Kafka. It needs a user and a password."
    )
    kafka_user: str = Field("", description="The SASL user.")
    kafka_password: SecretStr | None = Field(None, description="The SASL password.")

    # The gateway.
    gateway_secret: SecretStr | None = Field(
        None,
        min_length=32,
        description="Encrypts OAuth tokens and the console's cookies, and changing it ends them all. Give every "
        "replica the same 32 or more random characters. By default it is new at each start.",
    )
    public_url: str = Field(
        "",
        pattern=r"^(https?://[\w.:\[\]-]+/?)?$",
        description="Where browsers and platforms reach the gateway, such as `https://stepwell.example.edu`. By "
        "default, the address that each request came to.",
    )
    xapi_verbs: str = Field(
        "answered,evaluated",
        description="The verbs of the xAPI statements that count as responses, separated by commas.",
    )

    # The classroom.
    webhook_hosts: str = Field(
        "",
        description="Host names, addresses and networks that any course's webhooks may call, also by plain HTTP, such "
        "as `lms.internal,10.2.0.0/16`. Beyond these, a webhook reaches only public addresses, by HTTPS.",
    )

    # Refits and retention.
    refit_growth: float = Field(
        0.5, ge=0, description="The share by which a log grows before it is fitted again. 0 turns that off."
    )
    idle_hours: float = Field(
        24, gt=0, description="How long a test or a dialogue may be idle before it ends as expired."
    )
    keep_days: float = Field(
        90,
        gt=0,
        description="How long working data is kept, such as replaced weights and counts of exposure. If it is set "
        "and RECORD_DAYS is not, it limits the records too.",
    )
    record_days: float = Field(
        math.inf,
        gt=0,
        description="How long tests, paths, dialogues, dead letters and reports are kept. By default, for ever.",
    )
    cohort_wait_seconds: float = Field(
        300, gt=0, description="How long a simulated cohort retries after errors before it fails."
    )

    def model_post_init(self, context: object, /) -> None:
        """Apply `keep_days` to the records too if it alone is set, and never keep working data longer than records."""
        is_alone = self.model_fields_set & {"keep_days", "record_days"} == {"keep_days"}
        # The model is frozen, so the values go straight into its fields.
        vars(self)["record_days"] = self.keep_days if is_alone else self.record_days
        vars(self)["keep_days"] = min(self.keep_days, self.record_days)

    @model_validator(mode="after")
    def _check_paired_settings(self) -> Self:
        for names in (("tls_cert", "tls_key"), ("kafka_sasl", "kafka_user", "kafka_password")):
            if len({bool(getattr(self, name)) for name in names}) > 1:
                raise ValueError(f"Set all of {', '.join(map(_variable_name, names))}, or none")
        return self

    @property
    def keys_path(self) -> Path:
        return self.keys_file or self.data / "keys.json"

    @property
    def sqlite_file(self) -> Path:
        return self.data / "stepwell.db"


def _variable_name(name: object) -> str:
    return f"STEPWELL_{str(name).upper()}"


def load_settings(**flags: object) -> Settings:
    """Return the settings, where flags that are not None override the environment. Raise InputError for a bad one."""
    try:
        return Settings(**{name: value for name, value in flags.items() if value is not None})  # type: ignore[arg-type]
    except ValidationError as error:
        problem = error.errors()[0]
        where = f"{_variable_name(problem['loc'][0])} is wrong: " if problem["loc"] else ""
        raise InputError(f"{where}{problem['msg'].removeprefix('Value error, ')}.") from None
