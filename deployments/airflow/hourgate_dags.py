"""Start one Airflow 3 run for each good revision of an hour.

Copy this file into your DAGs folder, put your own tasks in hourgate_hour, and unpause
both DAGs. It needs confluent-kafka, and a connection whose extra is librdkafka's
configuration:

    airflow connections add hourgate --conn-type generic \\
        --conn-extra '{"bootstrap.servers": "kafka1.example.org:9092"}'

hourgate_dispatch commits its place in the events topic only after the runs exist, so
an outage loses none. A run is named after its revision, so a repeat starts no second.
"""

import json
from contextlib import closing
from datetime import timedelta
from typing import Any

from airflow.providers.standard.operators.trigger_dagrun import TriggerDagRunOperator
from airflow.sdk import Connection, TriggerRule, Variable, dag, task
from confluent_kafka import Consumer, KafkaError, KafkaException, TopicPartition

# Airflow maps a task over at most 1,024 values by default. The rest wait a minute.
MAX_RUNS_AT_ONCE = 200
KAFKA_TIMEOUT_SECONDS = 30


@dag(max_active_runs=4, tags=["hourgate"])
def hourgate_hour() -> None:
    """Your work on one hour. Late records bring the hour again, as a new revision."""

    @task
    def process(dag_run: Any = None) -> str:
        data = dag_run.conf["data"]
        records = data["stats"]["count_actual"]
        return f"{data['hour']} revision {data['revision']}: {records} records in {data['path']}"

    process()


def events_topic() -> str:
    return f"{Variable.get('hourgate_name', default='hourgate')}.events"


def connect() -> Consumer:
    return Consumer(
        {
            "group.id": f"airflow.{events_topic()}",
            "auto.offset.reset": "earliest",
            **Connection.get("hourgate").extra_dejson,
            "isolation.level": "read_committed",
            "enable.auto.commit": False,
            "enable.partition.eof": True,
        }
    )


class StartRun(TriggerDagRunOperator):
    """Events quote host names and checks' output, which must never be run as Jinja."""

    template_fields = ()


def run_for(event: dict[str, Any]) -> dict[str, Any]:
    data = event["data"]
    return {
        "trigger_run_id": f"{data['source']}.{event['subject']}.{data['revision']}",
        "conf": event,
    }


@dag(schedule=timedelta(minutes=1), max_active_runs=1, tags=["hourgate"])
def hourgate_dispatch() -> None:
    """Turns new partition-good events into runs of hourgate_hour."""

    @task
    def read(ti: Any = None) -> list[dict[str, Any]]:
        runs: list[dict[str, Any]] = []
        with closing(connect()) as consumer:
            consumer.assign([TopicPartition(events_topic(), 0)])  # It has only one.
            while len(runs) < MAX_RUNS_AT_ONCE:
                message = consumer.poll(KAFKA_TIMEOUT_SECONDS)
                if message is None:
                    raise TimeoutError(f"Kafka gave no answer for {events_topic()}")
                if error := message.error():
                    if error.code() == KafkaError._PARTITION_EOF:
                        break
                    raise KafkaException(error)
                event = json.loads(message.value() or b"")
                if event["type"] == "hourgate.partition-good":
                    runs.append(run_for(event))
            (position,) = consumer.position(consumer.assignment())
        ti.xcom_push("offset", position.offset)
        return runs

    # A run that exists already, or having none to start, counts as skipped.
    @task(trigger_rule=TriggerRule.NONE_FAILED)
    def commit(ti: Any = None) -> None:
        offset = ti.xcom_pull(task_ids="read", key="offset")
        if offset < 0:  # Nothing was read.
            return
        with closing(connect()) as consumer:
            place = TopicPartition(events_topic(), 0, offset)
            consumer.commit(offsets=[place], asynchronous=False)

    started = StartRun.partial(
        task_id="start",
        trigger_dag_id="hourgate_hour",
        # Airflow allows one run for a logical date, which would drop later revisions.
        logical_date=None,
        skip_when_already_exists=True,
    ).expand_kwargs(read())
    started >> commit()


hourgate_hour()
hourgate_dispatch()
