"""Starts the service with and without merging, and reports its latency at fixed request rates.

The load is an open loop: each request has its time, whether or not earlier ones have been answered, and its
latency counts from that time. A service that stalls therefore cannot hide it by slowing the sender down.
"""

import argparse
import json
import math
import re
import subprocess
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
CONNECTIONS = 128


@contextmanager
def service(java: str, jar: Path, *settings: str, **process: Any) -> Iterator[int]:
    """Runs the jar on a free port of the loopback address, and gives that port."""
    command = [java, "-jar", str(jar), "--server.port=0", *settings]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **process
    ) as jvm:
        try:
            assert jvm.stdout is not None
            log = ""
            for line in jvm.stdout:
                log += line
                if started := re.search(r"Tomcat started on port (\d+)", line):
                    break
            else:
                raise SystemExit(f"{log}The service did not start.")
            threading.Thread(target=jvm.stdout.read, daemon=True).start()
            yield int(started[1])
        finally:
            jvm.terminate()
            jvm.wait()


def connect(port: int) -> HTTPConnection:
    return HTTPConnection("127.0.0.1", port, timeout=30)


def ask(connection: HTTPConnection, path: str, body: bytes | None = None) -> bytes:
    """GETs a path, or PUTs a body there, and returns the body of a successful answer."""
    connection.request("PUT" if body else "GET", path, body, {"Content-Type": "application/json"})
    response = connection.getresponse()
    text = response.read()
    if response.status != 200:
        raise HTTPException(f"{path} answered {response.status}: {text!r}")
    return text


def index(port: int) -> None:
    with closing(connect(port)) as connection:
        ask(connection, "/index", (HERE / "documents.json").read_bytes())


def finds_the_refund(connection: HTTPConnection) -> bool:
    hits = json.loads(ask(connection, "/search?limit=1&query=How+do+I+get+my+money+back"))
    return [hit["id"] for hit in hits] == ["refund"]


def metric(port: int, name: str) -> float:
    with closing(connect(port)) as connection:
        return float(json.loads(ask(connection, f"/actuator/metrics/{name}"))["measurements"][0]["value"])


def latencies(port: int, rate: int, seconds: int) -> list[float]:
    """The latency of each request in seconds, sorted. That of a failed one is infinite."""
    connections: dict[int, HTTPConnection] = {}

    def send(due: float) -> float:
        if threading.get_ident() not in connections:
            connections[threading.get_ident()] = connect(port)
        connection = connections[threading.get_ident()]
        try:
            right = finds_the_refund(connection)
        except (OSError, HTTPException):
            connection.close()
            right = False
        return time.perf_counter() - due if right else math.inf

    with ThreadPoolExecutor(CONNECTIONS) as senders:
        start, answers = time.perf_counter(), []
        for i in range(rate * seconds):
            due = start + i / rate
            time.sleep(max(0, due - time.perf_counter()))
            answers.append(senders.submit(send, due))
    for connection in connections.values():
        connection.close()
    return sorted(answer.result() for answer in answers)


def measure(port: int, rate: int, seconds: int) -> str:
    rows, batches = metric(port, "pyferry.function.rows"), metric(port, "pyferry.function.batches")
    times = latencies(port, rate, seconds)
    rows = metric(port, "pyferry.function.rows") - rows
    batches = metric(port, "pyferry.function.batches") - batches
    p50, p99 = (1000 * times[math.ceil(share * len(times)) - 1] for share in (0.5, 0.99))
    return f"{rate:10} {p50:9.1f} {p99:9.1f} {times.count(math.inf):7} {rows / max(batches, 1):11.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rate", type=int, nargs="+", default=[100, 300, 600], help="requests a second")
    parser.add_argument("--seconds", type=int, default=15, help="measured at each rate")
    parser.add_argument("--warm-up", type=int, default=40, help="seconds at the highest rate, not measured")
    parser.add_argument("--jar", type=Path, default=HERE / "target" / "search-service.jar")
    parser.add_argument("--work-directory", type=Path, default=HERE / "work")
    options = parser.parse_args()
    if min(*options.rate, options.seconds) < 1:
        parser.error("--rate and --seconds must be at least 1")
    print("merging requests/s    p50 ms    p99 ms  failed  rows/batch", flush=True)
    for merging in "on", "off":
        settings = f"--pyferry.merging={merging}", f"--pyferry.work-directory={options.work_directory}"
        with service("java", options.jar, *settings) as port:
            index(port)
            latencies(port, max(options.rate), options.warm_up)
            for rate in options.rate:
                print(f"{merging:7} {measure(port, rate, options.seconds)}", flush=True)


if __name__ == "__main__":
    main()
